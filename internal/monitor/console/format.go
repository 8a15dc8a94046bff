package console

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/stormhost/stormhost/internal/text"
)

// Parameters of the terminal's "select graphic rendition" code.
const bold, dim, red, yellow, cyan = "1", "2", "31", "33", "36"

const maxLabel = 28

type style struct{ color bool }

func (st style) paint(code, s string) string {
	if !st.color || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[m"
}

// table aligns the first column left and the figures right. The last one is free text.
func (st style) table(header []string, rows [][]string) []string {
	rows = append([][]string{header}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		pad := func(i int) string { return strings.Repeat(" ", widths[i]-columns(row[i])) }
		line, last := "  "+row[0]+pad(0), len(row)-1
		for i := 1; i < last; i++ {
			line += "  " + pad(i) + row[i]
		}
		lines[n] = strings.TrimRight(line+"  "+row[last], " ")
	}
	lines[0] = st.paint(dim, lines[0])
	return lines
}

// label makes a user's name for something fit a cell.
func label(name string) string {
	name = text.EscapeLine(name)
	if columns(name) > maxLabel {
		return clip(name, maxLabel-1) + "…"
	}
	return name
}

// columns returns how wide a line is on the screen.
func columns(line string) int {
	_, width := fit(line, math.MaxInt)
	return width
}

// clip cuts a line to a width on the screen.
func clip(line string, width int) string {
	line, _ = fit(line, width)
	return line
}

// fit drops the characters of line past a width. Colour codes take no room and
// are all kept, so that a colour still ends.
func fit(line string, width int) (string, int) {
	var out strings.Builder
	used, full := 0, false
	for line != "" {
		if end := strings.IndexByte(line, 'm'); end > 0 && strings.HasPrefix(line, "\x1b[") {
			out.WriteString(line[:end+1])
			line = line[end+1:]
			continue
		}
		cluster, rest, w, _ := uniseg.FirstGraphemeClusterInString(line, -1)
		if full = full || w > width-used; !full {
			out.WriteString(cluster)
			used += w
		}
		line = rest
	}
	return out.String(), used
}

// compact writes a count or a rate in three digits: 0.5, 12, 1.23k, 45.6M.
func compact(n float64) string {
	for _, suffix := range []string{"", "k", "M"} {
		switch {
		case n >= 999.5:
			n /= 1000
		case suffix != "":
			return fmt.Sprintf("%.3g%s", n, suffix)
		case n >= 10:
			return fmt.Sprintf("%.0f", n)
		default:
			return fmt.Sprint(math.Round(n*10) / 10)
		}
	}
	return fmt.Sprintf("%.3gG", n)
}

func latency(d time.Duration) string {
	if d <= 0 {
		return "-"
	}
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
