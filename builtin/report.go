package builtin

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

// Report is a bolt that keeps the last tuple for each first value. As it closes
// it prints them as tab-separated rows, sorted by that value. On a terminal the
// rows are aligned, and shown while they change.
type Report struct{}

// Prepare implements [Options].
func (*Report) Prepare(string) error { return nil }

// Outputs implements [Options].
func (*Report) Outputs([]string) []string { return nil }

// Run implements [topology.Component].
func (*Report) Run(ctx context.Context, task topology.Task) error {
	return topology.BoltOf(func() *reporter { return new(reporter) }).Run(ctx, task)
}

// A screen is a stdout that can redraw some lines, until stop is called.
type screen interface {
	Live(render func(width, height int) []string) (stop func())
}

type reporter struct {
	info     *topology.Info
	out      topology.Emitter
	stopLive func() // nil unless stdout is a screen

	mu     sync.Mutex // render runs on the screen's goroutine
	fields []string
	last   keyed[multilang.Value]
	rows   []*multilang.Value // the entries of last, oldest first
}

func (r *reporter) Open(_ context.Context, info *topology.Info, out topology.Emitter) error {
	r.info, r.out = info, out
	if terminal, ok := info.Stdout.(screen); ok {
		r.stopLive = terminal.Live(r.render)
	}
	return nil
}

func (r *reporter) Process(in topology.Tuple, _ topology.Emitter) error {
	if in.IsTick() {
		return nil
	}
	key := in.Value(0)
	if key == nil {
		return errNoValues
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	row := r.last.entry(key)
	if *row == nil {
		r.rows, r.fields = append(r.rows, row), in.Fields
	}
	*row = append((*row)[:0], in.Raw...)
	return nil
}

// render shows the rows that fit: those whose last value is the greatest number.
func (r *reporter) render(_, height int) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.rows) == 0 {
		return nil
	}
	const headerAndFooter = 2
	shown := greatest(r.rows, max(1, height-headerAndFooter))
	lines := align(r.fields, shown)
	if hidden := len(r.rows) - len(shown); hidden > 0 {
		lines = append(lines, "... and "+strconv.Itoa(hidden)+" more")
	}
	return lines
}

func (r *reporter) Close() error {
	rows := sorted(r.rows)
	var table []byte
	if r.stopLive == nil {
		for _, row := range rows {
			table = append(append(table, strings.Join(cells(row), "\t")...), '\n')
		}
	} else if r.stopLive(); len(rows) > 0 {
		table = []byte(strings.Join(align(r.fields, rows), "\n") + "\n")
	}
	return writeResults(r.out, r.info.Stdout, table)
}

// sorted orders rows by their first value: numbers by size, then the rest as text.
func sorted(rows []*multilang.Value) []multilang.Value {
	type sortable struct {
		row    multilang.Value
		class  int
		number float64
		text   string
	}
	keys := make([]sortable, len(rows))
	for i, row := range rows {
		first := row.Index(0)
		keys[i] = sortable{row: *row, number: number(first), text: first.String()}
		if first.Kind() != multilang.Number {
			keys[i].class = 1
		}
	}
	slices.SortFunc(keys, func(a, b sortable) int {
		if order := cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.number, b.number), strings.Compare(a.text, b.text)); order != 0 {
			return order
		}
		return slices.Compare(a.row, b.row)
	})
	ordered := make([]multilang.Value, len(keys))
	for i, key := range keys {
		ordered[i] = key.row
	}
	return ordered
}

// greatest returns the n rows with the greatest last value, the oldest first
// among equals. It is called for each redraw, so it does not sort them all.
func greatest(rows []*multilang.Value, n int) []multilang.Value {
	var top []multilang.Value
	var ranks []float64
	for _, row := range rows {
		rank := number(row.Index(row.Len() - 1))
		i := len(top)
		for i > 0 && cmp.Less(ranks[i-1], rank) {
			i--
		}
		if i < n {
			kept := min(len(top), n-1)
			top, ranks = slices.Insert(top[:kept], i, *row), slices.Insert(ranks[:kept], i, rank)
		}
	}
	return top
}

// number returns a number's size, and 0 for any other value.
func number(v multilang.Value) float64 {
	if v.Kind() != multilang.Number {
		return 0
	}
	f, _ := strconv.ParseFloat(string(v), 64) // Out of range gives an infinity.
	return f
}
