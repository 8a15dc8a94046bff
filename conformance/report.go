package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/stormhost/stormhost/internal/junit"
	"github.com/stormhost/stormhost/internal/text"
)

// A Report is the outcome of a check.
type Report struct {
	Command string   `json:"command"`
	Results []Result `json:"results"`
	// Incomplete, if not empty, says why too little was judged to call it a pass.
	Incomplete string `json:"incomplete,omitempty"`
}

// Err returns nil if the check passed, and otherwise an error that shows each
// result that failed it.
func (r *Report) Err() error {
	var errs []error
	for _, result := range r.Results {
		if result.Failed {
			errs = append(errs, errors.New(result.String()))
		}
	}
	if r.Incomplete != "" {
		errs = append(errs, errors.New(r.Incomplete))
	}
	return errors.Join(errs...)
}

// Count returns how many results have the given status.
func (r *Report) Count(status Status) (n int) {
	for _, result := range r.Results {
		if result.Status == status {
			n++
		}
	}
	return n
}

// Summary returns the counts on one line.
func (r *Report) Summary() string {
	var passed, failed, warned, known int
	for _, result := range r.Results {
		switch {
		case result.Failed:
			failed++
		case result.Status == Pass:
			passed++
		case result.Status == NotRun:
		case result.Known:
			known++
		default:
			warned++
		}
	}
	line := fmt.Sprintf("%d passed, %d failed, %s, %d not run", passed, failed, text.Count(warned, "warning"), r.Count(NotRun))
	if known > 0 {
		line += fmt.Sprintf(", %d known to fail", known)
	}
	return line
}

const mended = "it passes now; take it off --known-failing"

// String returns the result as "stormhost check" prints it.
func (r Result) String() string {
	switch {
	case r.Status == NotRun:
		return fmt.Sprintf("-     %s: not run: %s", r.ID, r.Reason)
	case r.Status == Pass && r.Failed:
		return fmt.Sprintf("FAIL  %s: %s", r.ID, mended)
	case r.Status == Pass:
		return "ok    " + r.ID
	case r.Known:
		return "known " + r.ID
	}
	return fmt.Sprintf("%-6s%s\n%s", strings.ToUpper(string(r.Status)), r.ID, r.details("      "))
}

func (r Result) details(indent string) string {
	var lines []string
	for _, part := range [][2]string{
		{"rule:", r.Rule}, {"sent:", strings.Join(r.Sent, "\n")}, {"want:", r.Want}, {"got:", r.Got}, {"error:", r.Error},
		{"trace:", strings.Join(r.Frames, "\n")}, {"stderr:", r.Stderr}, {"hint:", r.Hint}, {"rerun:", r.Rerun},
	} {
		if part[1] != "" {
			lines = append(lines, fmt.Sprintf("%s%-6s %s", indent, part[0], strings.ReplaceAll(part[1], "\n", "\n       "+indent)))
		}
	}
	return strings.Join(lines, "\n")
}

// WriteJSON writes the report as one JSON object, with "ok" and "counts" added.
func (r *Report) WriteJSON(w io.Writer) error {
	counts := map[Status]int{}
	for _, status := range []Status{Pass, Fail, Warn, NotRun} {
		counts[status] = r.Count(status)
	}
	encoder := json.NewEncoder(text.JSONWriter{To: w})
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		OK     bool           `json:"ok"`
		Counts map[Status]int `json:"counts"`
		*Report
	}{r.Err() == nil, counts, r})
}

// WriteJUnit writes the report as JUnit XML. Cases that were not run, and known
// failures, are skipped; a warning passes, with its evidence as output.
func (r *Report) WriteJUnit(w io.Writer) error {
	suite := junit.Suite{Name: r.Command}
	for _, result := range r.Results {
		c := junit.Case{Name: result.ID, Time: time.Duration(result.Seconds * float64(time.Second))}
		if result.Status == Fail || result.Status == Warn {
			c.Detail = result.details("")
		}
		switch {
		case result.Failed && result.Known:
			c.Status, c.Message = junit.Failed, mended
		case result.Failed:
			c.Status, c.Message = junit.Failed, result.Rule
		case result.Status == NotRun:
			c.Status, c.Message = junit.Skipped, result.Reason
		case result.Known:
			c.Status, c.Message = junit.Skipped, "known to fail"
		}
		suite.Cases = append(suite.Cases, c)
	}
	if r.Incomplete != "" {
		suite.Cases = append(suite.Cases, junit.Case{Name: "complete", Status: junit.Failed, Message: r.Incomplete})
	}
	return junit.Write(w, suite)
}
