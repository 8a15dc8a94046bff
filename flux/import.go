package flux

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/multilang"
)

//go:embed streamparse.py
var importer string

// imported is what streamparse.py prints.
type imported struct {
	Entries []struct {
		Section string
		Line    int
		Value   json.RawMessage
	}
	Config     json.RawMessage
	ConfigLine int
	Classes    []string // the file's topologies, of which the first is described
	Batching   []string // the ids of its BatchingBolts
	Failure    *importFailure
}

type importFailure struct {
	Cause, Module, Python, Traceback string
	Places                           []yamlfile.Pos // outermost first
}

// importTopology has the project's own Python describe its topology.
func (l *loader) importTopology(ctx context.Context, env string) (*plan, error) {
	python := l.finder.streamparsePython()
	source := absolute(cmp.Or(l.opts.Resources, l.finder.root))
	cmd := exec.CommandContext(ctx, python, "-B", "-c", importer, absolute(l.path), source, env)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.finder.root, &stdout, &stderr
	cmd.WaitDelay = 100 * time.Millisecond // An import may leave a process that holds the pipes.
	err := cmd.Run()
	printed := text.Clip(strings.TrimSpace(stderr.String()), 4000)

	var answer imported
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		err = json.Unmarshal(stdout.Bytes(), &answer)
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s needs Python, and there is no %s on the PATH; %s", l.path, python, streamparseAdvice)
	case err != nil:
		return nil, fmt.Errorf("%s could not import %s: %w%s", python, l.path, cmp.Or(ctx.Err(), err), indented(printed))
	case answer.Failure != nil:
		return nil, l.importMistake(answer.Failure, printed)
	case printed != "":
		l.notes = append(l.notes, fmt.Sprintf("importing %s printed: %s", l.path, printed))
	}
	if len(answer.Classes) > 1 {
		l.notes = append(l.notes, fmt.Sprintf("%s defines or imports the topologies %s; as with sparse, the first is taken",
			l.path, strings.Join(answer.Classes, ", ")))
	}
	l.batching = answer.Batching
	return l.planImported(answer), nil
}

func (l *loader) planImported(answer imported) *plan {
	onLine := func(line int, value []byte) *node {
		return yamlfile.NewNode(yamlfile.Pos{File: l.path, Line: line}, multilang.Value(value).Decode())
	}
	root := &node{File: l.path, Kind: yamlfile.Map}
	root.Set("config", onLine(answer.ConfigLine, answer.Config))
	for _, entry := range answer.Entries {
		if root.Get(entry.Section) == nil {
			root.Set(entry.Section, &node{Pos: root.Pos, Kind: yamlfile.List})
		}
		section := root.Get(entry.Section)
		section.Items = append(section.Items, onLine(entry.Line, entry.Value))
	}
	var f file
	l.decode("the topology", root, &f)
	return l.newPlan(root, &f)
}

// importMistake places a failure at the innermost line of the project's own code.
func (l *loader) importMistake(f *importFailure, printed string) error {
	at := yamlfile.Pos{File: l.path}
	for _, place := range f.Places {
		inside, err := filepath.Rel(absolute(l.finder.root), place.File)
		if err == nil && filepath.IsLocal(inside) && !strings.Contains(inside, "site-packages") {
			at = yamlfile.Pos{File: filepath.Join(l.finder.root, inside), Line: place.Line}
		}
	}
	message := f.Cause
	switch {
	case f.Module == "streamparse":
		message = fmt.Sprintf("%s has no module streamparse; %s", f.Python, streamparseAdvice)
	case f.Module == "pkg_resources":
		message = fmt.Sprintf("%s has no module pkg_resources, which streamparse imports; run: %[1]s -m pip install 'setuptools<81'", f.Python)
	case f.Module != "":
		message = fmt.Sprintf("%s has no module %s; install it there, or name another Python with --python", f.Python, f.Module)
	default:
		message += indented(strings.TrimRight(f.Traceback, "\n"))
	}
	return yamlfile.Mistakes{{Pos: at, Message: message + indented(printed)}}
}

func indented(lines string) string {
	if lines == "" {
		return ""
	}
	return strings.ReplaceAll("\n"+lines, "\n", "\n  ")
}
