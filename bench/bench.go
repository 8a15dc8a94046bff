package main

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/stormhost/stormhost/internal/testenv"
)

// A bench is one run of the rows, in its workspace.
type bench struct {
	options
	jvm    *jvm
	broker *testenv.Kafka
}

// A row is one experiment. It yields a line of the table for each of its names.
type row struct {
	section string
	names   []string
	measure func(*bench) []line
	needs   []program
	long    bool // it runs only if named, or under -soak
}

// measure prints each row as it finishes. A failed row does not stop the rest.
func (b *bench) measure(rows []row, tables, log io.Writer) error {
	fmt.Fprintf(tables, "Storm %s and stormhost on %d cores, %s/%s. A timed run lasts %s. Cells are medians, with their range; ×N is the best number of children.\n",
		testenv.StormVersion, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.span)
	if b.size != 1 {
		fmt.Fprintf(tables, "Inputs have %g times the size that the rows state.\n", b.size)
	}
	start, rounds, section, failed := time.Now(), b.rounds, "", 0
	for _, r := range rows {
		if r.section != section {
			section, b.rounds = r.section, rounds
			if section == otherShapes {
				b.rounds = max(1, rounds-1)
			}
			fmt.Fprintf(tables, "\n## %s (rounds: %d)\n\n%s", section, b.rounds, tableHead)
		}
		for _, l := range slices.DeleteFunc(r.measure(b), func(l line) bool { return !b.wants(l.name) }) {
			fmt.Fprintln(tables, l)
			if err := l.failure(); err != nil {
				fmt.Fprintf(log, "%s: %v\n", l.name, err)
				failed++
			}
		}
		fmt.Fprintf(log, "(%s so far)\n", time.Since(start).Round(time.Second))
	}
	if failed > 0 {
		return fmt.Errorf("rows that could not be measured: %d", failed)
	}
	return nil
}

func (b *bench) path(elem ...string) string {
	return filepath.Join(append([]string{b.dir}, elem...)...)
}

// scaled applies -size to a count.
func (b *bench) scaled(n int) int { return max(1, int(float64(n)*b.size)) }
