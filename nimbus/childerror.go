package nimbus

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// incidentSeconds is how far apart the errors of one failure may lie. Storm
// records a death several times, and only one record may have the child's words.
const incidentSeconds = 3

// A ChildError is an error of a spout or bolt on a cluster, without the Java
// stack traces around it. Its text is the child's: escape it for a terminal.
type ChildError struct {
	Component string    `json:"component"`
	Worker    string    `json:"worker"` // host and port
	Time      time.Time `json:"time"`
	Died      bool      `json:"died"`   // and took its worker along; otherwise it only reported the error
	Cause     string    `json:"cause"`  // one line
	Detail    string    `json:"detail"` // what the child reported and wrote to stderr, if anything
}

func (e *ChildError) Error() string {
	verb := "reported an error"
	if e.Died {
		verb = "died"
	}
	summary := fmt.Sprintf("%q %s on %s: %s", e.Component, verb, e.Worker, e.Cause)
	if e.Detail == "" || e.Detail == e.Cause {
		return summary
	}
	return summary + "\n  " + strings.ReplaceAll(e.Detail, "\n", "\n  ")
}

// lastError describes a component's latest failure, or returns nil.
func lastError(component string, records []errorInfo) *ChildError {
	if len(records) == 0 {
		return nil
	}
	// Nimbus lists the newest first, which decides within one second.
	latest := slices.MaxFunc(records, func(a, b errorInfo) int { return cmp.Compare(a.Time, b.Time) })
	var all evidence
	for _, r := range records {
		if r.Host == latest.Host && r.Port == latest.Port && latest.Time-r.Time <= incidentSeconds {
			all.add(r.Trace)
		}
	}
	return &ChildError{
		Component: component,
		Worker:    fmt.Sprintf("%s:%d", latest.Host, latest.Port),
		Time:      time.Unix(int64(latest.Time), 0),
		Died:      all.died,
		Cause:     cmp.Or(all.objection, keyLine(all.reported), keyLine(all.stderr), all.exit, "it closed its pipes without a word"),
		Detail:    strings.TrimSpace(all.reported + "\n" + all.stderr),
	}
}

// firstDeath returns the death that most likely caused the others, or nil. A
// worker that goes down ends its other children too, and they have nothing to say.
func firstDeath(records map[string][]errorInfo) *ChildError {
	var first *ChildError
	for _, component := range slices.Sorted(maps.Keys(records)) {
		e := lastError(component, records[component])
		if e == nil || !e.Died {
			continue
		}
		if first == nil || cmp.Or(cmp.Compare(silence(e), silence(first)), e.Time.Compare(first.Time)) < 0 {
			first = e
		}
	}
	return first
}

func silence(e *ChildError) int {
	if e.Detail == "" {
		return 1
	}
	return 0
}

// evidence is what the traces of one failure say. The first of each kind is kept.
type evidence struct {
	reported  string // in an error frame
	stderr    string
	exit      string
	objection string // Storm's own, such as to an undeclared stream
	died      bool
}

var (
	javaFrames  = lazyPattern(`(?m)^\t(at .*|\.\.\. \d+ more)$\n?`)
	javaClasses = lazyPattern(`^((java|org)\.[\w.$]+: )+`)
	stderrMark  = lazyPattern(`Serializer Exception:\n|errorString:|Error when launching multilang subprocess\n`)
	exitCode    = lazyPattern(`exitCode:(\d+)`)
	closedPipe  = lazyPattern(`^(Pipe to subprocess seems to be broken|Stream closed|Broken pipe)`)
	namesError  = lazyPattern(`^[\w.]*(Error|Exception)\b|^panic: |Error\)$`)
)

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func (e *evidence) add(trace string) {
	causes := strings.Split(javaFrames().ReplaceAllString(trace, ""), "\nCaused by: ")
	if _, reported, ok := strings.Cut(strings.Join(causes, "\nCaused by: "), "Shell Process Exception: "); ok {
		e.reported = cmp.Or(e.reported, strings.TrimSpace(reported))
		return
	}
	e.died = true
	for _, cause := range causes {
		if parts := stderrMark().Split(cause, 2); len(parts) == 2 {
			e.stderr = cmp.Or(e.stderr, strings.TrimSpace(parts[1]))
		}
	}
	if code := exitCode().FindStringSubmatch(trace); code != nil {
		e.exit = cmp.Or(e.exit, "exit status "+code[1])
	}
	root, _, _ := strings.Cut(javaClasses().ReplaceAllString(causes[len(causes)-1], ""), "\n")
	if !closedPipe().MatchString(root) {
		e.objection = cmp.Or(e.objection, strings.TrimSpace(root))
	}
}

// keyLine picks the last line of a stack trace that names an error, or else the last.
func keyLine(text string) string {
	lines := strings.Split(text, "\n")
	for _, line := range slices.Backward(lines) {
		if namesError().MatchString(line) {
			return line
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}
