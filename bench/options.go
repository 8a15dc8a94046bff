package main

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const usageText = `Usage: go run ./bench [flags] [PATTERN...]

A pattern is a regular expression for a row's name, or for the part before a slash.

  go run ./bench > figures.md
  go run ./bench -rounds 1 split/py latency
  go run ./bench -only stormhost -rounds 1 -children 2 -dir /tmp/tune -cpuprofile '.*/ours'

`

type options struct {
	rounds     int
	children   int
	span       time.Duration // of one timed run
	size       float64
	only       string
	dir        string
	soak       bool
	cpuProfile bool
	list       bool
	pattern    *regexp.Regexp // nil for every row
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(flags.Output(), usageText)
		flags.PrintDefaults()
	}
	flags.IntVar(&o.rounds, "rounds", 3, "turns that each host takes")
	flags.IntVar(&o.children, "children", 0, "children of a bolt, instead of a search for each host's best number")
	flags.DurationVar(&o.span, "time", 1500*time.Millisecond, "length of a timed run")
	flags.Float64Var(&o.size, "size", 1, "factor for the size of inputs and the length of the soak; small ones are for trying bench itself")
	flags.StringVar(&o.only, "only", "", "run one `host`: stormhost or storm")
	flags.StringVar(&o.dir, "dir", "", "keep the inputs, topologies, logs and profiles in this `folder`")
	flags.BoolVar(&o.soak, "soak", false, "run the 5-minute soak too")
	flags.BoolVar(&o.cpuProfile, "cpuprofile", false, "write a CPU profile of each row on stormhost to -dir")
	flags.BoolVar(&o.list, "list", false, "print the names of the rows")
	var patterns []string
	// Parse stops at a pattern, and flags may follow it.
	for _ = flags.Parse(args); flags.NArg() > 0; _ = flags.Parse(flags.Args()[1:]) {
		if o.pattern, err = compile(flags.Arg(0)); err != nil {
			return o, err
		}
		if len(o.selected()) == 0 {
			return o, fmt.Errorf("no row matches %q; -list shows their names", flags.Arg(0))
		}
		patterns = append(patterns, flags.Arg(0))
	}
	switch {
	case o.only != "" && o.only != "storm" && o.only != "stormhost":
		err = fmt.Errorf(`-only is "stormhost" or "storm", not %q`, o.only)
	case o.rounds < 1 || o.span <= 0 || o.size <= 0 || o.children < 0:
		err = errors.New("-rounds, -time, -size and -children must be above 0")
	case o.cpuProfile && o.dir == "":
		err = errors.New("-cpuprofile needs -dir")
	case len(patterns) > 0:
		o.pattern, err = compile(strings.Join(patterns, "|"))
	}
	return o, err
}

func compile(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile("^(" + pattern + ")(/|$)")
}

func (o options) wants(name string) bool { return o.pattern == nil || o.pattern.MatchString(name) }

// selected returns the rows to run.
func (o options) selected() []row {
	return slices.DeleteFunc(rows(), func(r row) bool {
		return !slices.ContainsFunc(r.names, o.wants) || r.long && o.pattern == nil && !o.soak && !o.list
	})
}
