package testfile

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

var (
	lineEnd      = pattern(`\r\n?|\n`)
	lineBreak    = pattern(`\r\n?|[\n\x{85}\x{2028}\x{2029}]`) // as the parser counts lines
	restOfLine   = pattern(`\A[^\r\n]*`)
	comment      = pattern(`#[^\r\n]*`)
	commentLine  = pattern(`\A(?:\r\n?|\n)( *)#[^\r\n]*`)
	tagsAndNames = pattern(`\A(?:[!&]\S*\s+)*`)
	quoted       = pattern(`(?s)\A(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	opening      = pattern(`\A[\[{]`)
	closing      = pattern(`\A(?:[\s,:]|#[^\r\n]*)*[\]}]`)
)

// A scanner finds where the nodes of a YAML text end; the parser says only where they start.
type scanner struct {
	text     string
	lines    []int // the offset of each
	at       int
	comments []string // passed since the last rewind
}

func newScanner(text string) *scanner {
	s := &scanner{text: text, lines: []int{0}}
	for _, span := range lineBreak().FindAllStringIndex(text, -1) {
		s.lines = append(s.lines, span[1])
	}
	return s
}

func (s *scanner) start(n *yaml.Node) int {
	at := s.lines[min(n.Line, len(s.lines))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

// rewind moves to the start of a node, and returns that offset.
func (s *scanner) rewind(n *yaml.Node) int {
	s.at, s.comments = s.start(n), nil
	return s.at
}

// pass moves to the end of the node that comes next.
func (s *scanner) pass(n *yaml.Node) {
	gap := s.text[s.at:max(s.at, s.start(n))]
	s.at += len(gap)
	s.keepComments(gap)
	s.take(tagsAndNames())
	switch {
	case n.Kind == yaml.AliasNode:
		s.passText("*" + n.Value)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		s.take(quoted())
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		s.keepComments(s.passLine())
		s.passText(n.Value)
	case n.Kind == yaml.ScalarNode:
		s.passText(n.Value)
	default:
		bracketed := s.take(opening()) != ""
		for _, child := range n.Content {
			s.pass(child)
		}
		if bracketed {
			s.keepComments(s.take(closing()))
		}
	}
}

// passText passes unquoted text, which differs from its value only in white space.
func (s *scanner) passText(value string) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" \t\n", r) }) {
		if i := strings.Index(s.text[s.at:], word); i >= 0 {
			s.at += i + len(word)
		}
	}
}

func (s *scanner) passLine() string { return s.take(restOfLine()) }

// passDeeperComments passes the rest of the line, and then the lines of comment
// that are indented by more than the given number of spaces.
func (s *scanner) passDeeperComments(indent int) {
	s.passLine()
	for {
		match := commentLine().FindStringSubmatch(s.text[s.at:])
		if match == nil || len(match[1]) <= indent {
			return
		}
		s.at += len(match[0])
	}
}

func (s *scanner) take(re *regexp.Regexp) string {
	match := re.FindString(s.text[s.at:])
	s.at += len(match)
	return match
}

func (s *scanner) keepComments(gap string) {
	s.comments = append(s.comments, comment().FindAllString(gap, -1)...)
}
