package conformance

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
)

// A Case is one rule of the protocol, and the way to test it.
type Case struct {
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Severity Status `json:"severity"` // of breaking the rule: Fail or Warn

	name string // the ID without "bolt/" or "spout/"
	want string
	hint string

	needs []string // cases that must pass for this one to mean anything
	after []string // cases that must have been tried, for what they learn

	// A case is either a probe, which drives a child, or a watch, which judges the
	// frames of all probes and says with unseen why it had none to judge.
	probe  func(*suite) error
	watch  func(*sighting) verdict
	unseen string
	// derails says that a child that fails the watch may never send what a probe
	// is waiting for.
	derails bool
}

// The cases that others build on.
const (
	casePid       = "handshake/pid"
	caseAlive     = "tuple/survive"
	caseFinish    = "tuple/finish"
	caseHeartbeat = "heartbeat/sync"
	caseActivate  = "activate/sync"
	caseNext      = "next/sync"
	caseRepeat    = "next/repeat"
	caseAck       = "ack/sync"
	caseFail      = "fail/sync"
)

// catalogue returns all cases for a kind of component. The watches come last,
// when they have seen everything.
func catalogue(spout, reference bool) []Case {
	kind, working, learnt := "bolt", caseAlive, []string{caseHeartbeat, caseFinish}
	basic, probes, deep, watches := boltBasics, boltProbes, referenceBoltProbes, boltWatches
	exercise := []string{caseAlive, caseHeartbeat, caseFinish}
	if spout {
		kind, working, learnt = "spout", caseNext, []string{caseRepeat}
		basic, probes, deep, watches = spoutBasics, spoutProbes, referenceSpoutProbes, spoutWatches
		exercise = []string{caseRepeat, caseAck, caseFail}
	}
	if !reference {
		deep = nil
	}
	all := slices.Concat(pidProbes(), basic())
	later := slices.Concat(probes(), handshakeProbes(), framingProbes(), taskIDProbes())
	if deep != nil {
		later = append(later, deep()...)
	}
	for _, c := range append(later, exitProbes()...) {
		c.needs, c.after = append([]string{working}, c.needs...), learnt
		all = append(all, c)
	}
	for _, c := range slices.Concat(frameWatches(), emitWatches(), watches()) {
		c.after = append([]string{casePid}, exercise...)
		all = append(all, c)
	}
	for i := range all {
		all[i].ID = kind + "/" + all[i].name
	}
	return all
}

// Cases returns the cases that [Check] would run, in order.
func Cases(opts Options) ([]Case, error) {
	all := catalogue(opts.Spout, opts.Reference)
	for _, pattern := range slices.Concat(opts.Run, opts.Skip, opts.KnownFailing) {
		if !slices.ContainsFunc(all, func(c Case) bool { return c.matches([]string{pattern}) }) {
			return nil, unknownCase(pattern, opts.Spout)
		}
	}
	selected := slices.DeleteFunc(all, func(c Case) bool {
		return c.matches(opts.Skip) || (len(opts.Run) > 0 && !c.matches(opts.Run))
	})
	if len(selected) == 0 {
		return nil, errors.New("every selected case is skipped")
	}
	return selected, nil
}

func unknownCase(pattern string, spout bool) error {
	var names []string
	for _, c := range catalogue(spout, true) {
		if c.matches([]string{pattern}) {
			return fmt.Errorf("%q matches only cases of the reference suite, which needs --reference", pattern)
		}
		names = append(names, c.ID, c.name, path.Dir(c.ID), path.Dir(c.name))
	}
	return fmt.Errorf("no case matches %q%s", pattern, text.Suggest(pattern, names))
}

// matches reports whether any pattern names c, or a group that holds it.
func (c *Case) matches(patterns []string) bool {
	for _, pattern := range patterns {
		for _, name := range []string{c.ID, c.name} {
			for ; name != "."; name = path.Dir(name) {
				if ok, _ := path.Match(strings.TrimSuffix(pattern, "/"), name); ok {
					return true
				}
			}
		}
	}
	return false
}
