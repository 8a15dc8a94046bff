package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// stormhost is the host under test.
func stormhost(b *bench, j job) (o outcome, err error) {
	if b.only == "storm" {
		return o, errSkipped
	}
	argv, err := b.commandLine(j)
	if err != nil {
		return o, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), j.deadline())
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = b.path(string(j.adapter))
	if b.cpuProfile && j.name != "" {
		cmd.Env = append(os.Environ(), "STORMHOST_CPUPROFILE="+b.path(j.fileName()+".cpu"))
	}
	stdout, log := cmp.Or(j.stdout, b.path("stormhost.out")), b.path("stormhost.log")
	closeFiles, err := redirect(cmd, cmp.Or(j.stdin, os.DevNull), stdout, log)
	defer closeFiles()
	if err != nil {
		return o, err
	}
	o.took, o.usage, err = observe(cmd, j.started)
	if err != nil && (!j.lossy || cmd.ProcessState.ExitCode() != 1) {
		return o, withLog(fmt.Errorf("%s: %w", cmd, errors.Join(err, ctx.Err())), log)
	}
	o.hostShare = o.usage.cpu / (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	if j.table {
		if o.Table, err = readReport(stdout); err != nil {
			return o, err
		}
	}
	summary, err := os.ReadFile(b.path("summary.json"))
	if err != nil {
		return o, withLog(err, log)
	}
	err = json.Unmarshal(summary, &o)
	return o, errors.Join(err, os.Remove(b.path("summary.json")))
}

// commandLine returns the command that runs a job. It writes the topology
// file, with that command in its first line.
func (b *bench) commandLine(j job) ([]string, error) {
	d := j.description()
	if j.table {
		d = d.then(grouping{Type: "GLOBAL"}, component{ID: "table", Builtin: "report"})
	}
	flags := append([]string{"--summary", b.path("summary.json")}, j.flags...)
	if j.limit > 0 {
		flags = append(flags, "--for", j.limit.String())
	}
	file := j.fileName() + ".yaml"
	argv := append([]string{stormhostBin, "run", file}, flags...)
	if j.embedded {
		program := []string{embeddedBin, "--input", j.path, "--tasks", strconv.Itoa(j.children)}
		argv = slices.Concat(program, flags, []string{"--"}, d.Bolts[0].Command)
	}
	return argv, d.write(b.path(string(j.adapter), file), argv)
}

func (d description) write(path string, argv []string) error {
	text, err := json.MarshalIndent(d, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "# %s\n%s\n", shellescape.QuoteCommand(argv), text), 0o644)
}

// redirect gives a command files, so that no goroutine of ours copies its data.
func redirect(cmd *exec.Cmd, stdin, stdout, stderr string) (closeFiles func(), _ error) {
	in, inErr := os.Open(stdin)
	out, outErr := os.OpenFile(stdout, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	log, logErr := os.Create(stderr)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, log
	return func() { _, _, _ = in.Close(), out.Close(), log.Close() }, errors.Join(inErr, outErr, logErr)
}

func readReport(path string) (map[string]int, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	table := map[string]int{}
	for entry := range strings.Lines(string(text)) {
		word, count, _ := strings.Cut(strings.TrimSpace(entry), "\t")
		if table[word], err = strconv.Atoi(count); err != nil {
			return nil, fmt.Errorf("the report has the line %q", entry)
		}
	}
	return table, nil
}

// steadyStormhost is stormhost with the Rate of its outcome set. It runs the
// job again for a fifth of its lines, and takes the difference: that removes
// the start, the children's warm-up and the drain, as Storm's driver does.
func steadyStormhost(b *bench, j job) (outcome, error) {
	long, err := stormhost(b, j)
	if err != nil {
		return long, err
	}
	j.limit, j.name = 0, ""
	j.flags = append(slices.Clip(j.flags), "--max-tuples", strconv.Itoa(max(1, long.lines()/5)))
	short, err := stormhost(b, j)
	if err != nil {
		return long, err
	}
	long.Rate = float64(long.lines()-short.lines()) / (long.took - short.took).Seconds()
	if long.took-short.took < long.took/4 {
		// The start dwarfs the work, so the difference is mostly noise.
		long.Rate = float64(long.lines()) / long.took.Seconds()
	}
	return long, nil
}
