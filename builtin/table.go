package builtin

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/multilang"
)

// maxColumn is the widest that a cell makes its column. A wider one moves only
// the rest of its own row.
const maxColumn = 48

// align returns a header and the tuples in columns, with numbers to the right.
func align(fields []string, tuples []multilang.Value) []string {
	header := make([]string, len(fields))
	for i, field := range fields {
		header[i] = text.EscapeLine(field)
	}
	rows := [][]string{header}
	holdsText := map[int]bool{}
	for _, tuple := range tuples {
		rows = append(rows, cells(tuple))
		i := 0
		for value := range tuple.Elements() {
			holdsText[i] = holdsText[i] || value.Kind() != multilang.Number
			i++
		}
	}
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(uniseg.StringWidth(cell), maxColumn))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			padding := strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(cell)))
			if !holdsText[i] {
				row[i] = padding + cell
			} else if i < len(row)-1 {
				row[i] = cell + padding
			}
		}
		lines[n] = strings.Join(row, "  ")
	}
	return lines
}
