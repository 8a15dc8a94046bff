// Package text makes what users and children wrote fit to show to a person.
package text

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Escape spells out whatever a terminal would obey instead of showing: control
// characters, bidirectional overrides and bytes that are not UTF-8. Tabs and
// newlines stay.
func Escape(s string) string { return escape(s, "\t\n") }

// EscapeLine is [Escape] for text that must stay in one line or table cell, so
// tabs and newlines are spelt out too.
func EscapeLine(s string) string { return escape(s, "") }

// A JSONWriter applies [Escape] to JSON text, and leaves its values the same. Each
// write must hold whole characters.
type JSONWriter struct{ To io.Writer }

func (w JSONWriter) Write(p []byte) (int, error) {
	// Of the controls that JSON leaves bare, Escape spells all but DEL as JSON does.
	if _, err := io.WriteString(w.To, Escape(strings.ReplaceAll(string(p), "\x7f", `\u007f`))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Rows returns each label with its indented body, after a newline and escaped.
// Rows with a blank body are left out.
func Rows(rows [][2]string) string {
	var out strings.Builder
	for _, row := range rows {
		if body := strings.TrimSpace(row[1]); body != "" {
			fmt.Fprintf(&out, "\n  %-10s%s", row[0], strings.ReplaceAll(Escape(body), "\n", "\n            "))
		}
	}
	return out.String()
}

func escape(s, kept string) string {
	var out strings.Builder
	start := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		obeyed := unicode.IsControl(r) || (r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r))
		if invalid || (obeyed && !strings.ContainsRune(kept, r)) {
			quoted := strconv.QuoteToASCII(s[i : i+size])
			out.WriteString(s[start:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			start = i + size
		}
		i += size
	}
	if start == 0 {
		return s
	}
	return out.String() + s[start:]
}

// Clip shortens s to about limit bytes, and says how many it left out.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return fmt.Sprintf("%s... (%d more bytes)", s[:limit], len(s)-limit)
}

// Count returns "1 tuple" or "2 tuples".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Suggest returns `; did you mean "x"?` for the choice nearest to name, or ""
// if none is near.
func Suggest(name string, choices []string) string {
	best, limit := "", max(2, len(name)/3)+1
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(choice)); d < limit {
			best, limit = choice, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
