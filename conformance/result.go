package conformance

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// A Status is the verdict on a case.
type Status string

// The verdicts.
const (
	Pass   Status = "pass"
	Fail   Status = "fail"    // Storm would die, hang or lose data
	Warn   Status = "warn"    // a bad habit, or a fault that shows only under some option
	NotRun Status = "not-run" // the component gave no chance to judge
)

// A Result is the verdict on one case, with the evidence for any but a pass.
// Its text is fit for a terminal.
type Result struct {
	ID     string `json:"id"`
	Rule   string `json:"rule"`
	Status Status `json:"status"`
	// Known says that the case is among [Options.KnownFailing].
	Known bool `json:"known_failing,omitempty"`
	// Failed says that the result fails the check: it is a failure, or a warning
	// under [Options.Strict], and not known; or it is known, yet passed.
	Failed bool `json:"failed"`

	Reason string   `json:"reason,omitempty"` // why it was not run
	Sent   []string `json:"sent,omitempty"`   // the first few frames
	Want   string   `json:"want,omitempty"`
	Got    string   `json:"got,omitempty"`
	Error  string   `json:"error,omitempty"`  // that the child last reported
	Frames []string `json:"frames,omitempty"` // the last few, if a wait failed
	Stderr string   `json:"stderr,omitempty"`
	Hint   string   `json:"hint,omitempty"`
	Rerun  string   `json:"rerun,omitempty"` // a command line

	Seconds float64 `json:"seconds"`
}

func (s *suite) result(c Case) Result {
	o := s.try(&c)
	r := Result{ID: c.ID, Rule: c.Rule, Status: Pass, Known: c.matches(s.opts.KnownFailing), Seconds: o.elapsed.Seconds()}
	var reason notRun
	switch {
	case o.err == nil:
		r.Failed = r.Known
	case errors.As(o.err, &reason):
		r.Status, r.Reason = NotRun, string(reason)
	default:
		r.describe(c, o)
		r.Failed = !r.Known && (r.Status == Fail || s.opts.Strict)
		ids := []string{c.ID}
		if o.probe != c.name && !slices.Contains(c.after, o.probe) {
			ids = []string{s.named(o.probe).ID, c.ID} // A watch sees only what a probe brings about.
		}
		r.Rerun = text.EscapeLine(s.rerun(ids))
	}
	return r
}

func (r *Result) describe(c Case, o *outcome) {
	var f fault
	errors.As(o.err, &f)
	r.Status, r.Want, r.Hint = cmp.Or(f.severity, c.Severity), cmp.Or(f.want, c.want), cmp.Or(f.hint, c.hint)
	r.Sent = o.sent
	var wait *driver.Error
	if !errors.As(o.err, &wait) {
		r.Got = text.Escape(o.err.Error())
		return
	}
	r.Got = wait.Summary()
	if wait.Unframed != "" {
		r.Got += "\nunframed: " + driver.Show(wait.Unframed)
	}
	r.Error, r.Stderr = evidence(wait.Reported), evidence(wait.Stderr)
	for _, frame := range wait.Frames {
		r.Frames = append(r.Frames, frame.String())
	}
}

func evidence(s string) string { return text.Escape(text.Clip(strings.TrimSpace(s), 4000)) }

// rerun returns the command line that runs only the given cases, as they were run here.
func (s *suite) rerun(ids []string) string {
	o := &s.opts
	words := []string{"stormhost", "check", strings.SplitN(ids[0], "/", 2)[0], "--run", strings.Join(ids, ",")}
	flag := func(set bool, flag ...string) {
		if set {
			words = append(words, flag...)
		}
	}
	flag(o.Reference, "--reference")
	flag(o.Strict, "--strict")
	flag(o.Timeout != DefaultTimeout, "--timeout", o.Timeout.String())
	for _, name := range []string{caseHeartbeat, caseActivate} {
		flag(s.withheld(name), "--skip", name)
	}
	for i := range o.Inputs {
		flag(true, "--input", string(s.inputs[i]))
	}
	flag(o.Source != "", "--source", o.Source)
	flag(o.Stream != "", "--stream", o.Stream)
	flag(o.Fields != nil, "--fields", strings.Join(o.Fields, ","))
	for _, stream := range slices.Sorted(maps.Keys(o.Outputs)) {
		flag(true, "--outputs", strings.TrimPrefix(stream+"=", multilang.DefaultStream+"=")+strings.Join(o.Outputs[stream], ","))
	}
	for _, key := range slices.Sorted(maps.Keys(o.Config)) {
		value, _ := multilang.Encode(o.Config[key]) // The handshake has held it.
		flag(true, "-o", key+"="+string(value))
	}
	if o.Typed != nil {
		return shellescape.QuoteCommand(append(words, o.Typed...))
	}
	for _, name := range slices.Sorted(maps.Keys(s.cmd.Env)) {
		flag(true, "--env", name+"="+s.cmd.Env[name])
	}
	flag(s.cmd.Dir != "", "--resources", s.cmd.Dir)
	return shellescape.QuoteCommand(slices.Concat(words, []string{"--"}, s.cmd.Args))
}
