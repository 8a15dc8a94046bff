package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Mistake is one thing wrong with a file.
type Mistake struct {
	Pos
	Message string
}

func (m Mistake) String() string { return m.Pos.String() + ": " + m.Message }

// Mistakes is an error that shows one mistake after another, each starting with
// its place.
type Mistakes []Mistake

// Add notes a mistake at a node.
func (ms *Mistakes) Add(at *Node, format string, args ...any) {
	*ms = append(*ms, Mistake{at.Pos, fmt.Sprintf(format, args...)})
}

// Err returns the mistakes in the order of their places and without repeats,
// or nil if there are none.
func (ms Mistakes) Err() error {
	if len(ms) == 0 {
		return nil
	}
	seen := map[Mistake]bool{}
	var kept Mistakes
	for _, m := range ms {
		if !seen[m] {
			seen[m] = true
			kept = append(kept, m)
		}
	}
	slices.SortStableFunc(kept, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return kept
}

// maxShown keeps a file of the wrong sort from flooding the terminal.
const maxShown = 200

func (ms Mistakes) Error() string {
	var lines []string
	for _, m := range ms[:min(len(ms), maxShown)] {
		lines = append(lines, m.String())
	}
	if len(ms) > maxShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ms)-maxShown))
	}
	return strings.Join(lines, "\n")
}

// Located says that the message starts with a place in a file.
func (Mistakes) Located() bool { return true }

// filled reports whether n has no placeholder left, and notes the mistake if it has.
func (ms *Mistakes) filled(n *Node) bool {
	if n.Unfilled != nil {
		ms.Add(n, "%v", n.Unfilled)
	}
	return n.Unfilled == nil
}

func mistakeAt(pos Pos, format string, args ...any) error {
	return Mistakes{{pos, fmt.Sprintf(format, args...)}}
}
