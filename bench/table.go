package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const tableHead = `| row | measures | Storm default | Storm tuned | other reference | stormhost | ratio | target | holds |
|---|---|---|---|---|---|---|---|---|
`

// A series is one figure, measured in each round. It may be empty.
type series struct {
	values []float64
	note   string
	err    error
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (s series) median() float64 { return median(s.values) }

func (s series) noted(note string) series {
	s.note = note
	return s
}

// over divides round by round.
func (s series) over(base series) (ratio series) {
	for i := range min(len(s.values), len(base.values)) {
		ratio.values = append(ratio.values, s.values[i]/base.values[i])
	}
	return ratio
}

// errSkipped is the result of a probe that the flags leave out.
var errSkipped = errors.New("skipped")

func (s series) failure() error {
	if errors.Is(s.err, errSkipped) {
		return nil
	}
	return s.err
}

func (s series) String() string {
	if s.failure() != nil {
		return "FAILED"
	}
	if len(s.values) == 0 {
		return ""
	}
	text := number(s.median())
	if low, high := number(slices.Min(s.values)), number(slices.Max(s.values)); low != high {
		text += " (" + low + " to " + high + ")"
	}
	return strings.TrimSpace(text + " " + s.note)
}

// number keeps three significant digits.
func number(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	switch {
	case x >= 1e6:
		return fmt.Sprintf("%.3gM", x/1e6)
	case x >= 1e4:
		return fmt.Sprintf("%.3gk", x/1e3)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// A line is one line of a table.
type line struct {
	name, what            string
	standard, tuned       series // Storm's
	reference, own, ratio series
	target                string
	// margin is how far the figure is on the right side of the target; NaN if unknown.
	margin float64
}

// atMost sets a limit for stormhost's own figure.
func (l line) atMost(limit float64) line {
	l.target, l.margin = "≤ "+number(limit), limit-l.own.median()
	return l
}

// ratioAtMost sets a limit for stormhost's figure over base.
func (l line) ratioAtMost(limit float64, base series) line {
	l.ratio = l.own.over(base)
	l.target, l.margin = "≤ "+number(limit)+"x", limit-l.ratio.median()
	return l
}

// ratioAtLeast sets a floor for stormhost's figure over base.
func (l line) ratioAtLeast(floor float64, base series) line {
	l.ratio = l.own.over(base)
	l.target, l.margin = "≥ "+number(floor)+"x", l.ratio.median()-floor
	return l
}

// within limits what stormhost's figure adds to the reference.
func (l line) within(extra float64) line {
	l.target, l.margin = "≤ reference + "+number(extra), l.reference.median()+extra-l.own.median()
	return l
}

func (l line) failure() error {
	return errors.Join(l.standard.failure(), l.tuned.failure(), l.reference.failure(), l.own.failure())
}

func (l line) String() string {
	holds := ""
	switch {
	case l.failure() != nil:
		holds = "**failed**"
	case l.target == "":
	case l.margin >= 0:
		holds = "yes"
	case l.margin < 0:
		holds = "**no**"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s | %s | %s | %s |",
		l.name, l.what, l.standard, l.tuned, l.reference, l.own, l.ratio, l.target, holds)
}
