package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a file.
const (
	MaxBytes  = 4 << 20
	maxDepth  = 100
	maxValues = 1_000_000 // with every alias written out
)

// Options say how a file is read. The zero value reads plain YAML 1.2.
type Options struct {
	// YAML11 reads unquoted values as YAML 1.1 does: yes, no, on and off are
	// booleans, 010 is octal and 1:30 is 90.
	YAML11 bool

	// Fill gives the value of each ${name} or ${name[1]}. If it fails, ${name:-text}
	// gives that text, and otherwise the error becomes the node's Unfilled.
	// With no Fill, placeholders are ordinary text.
	Fill func(name string) (Filling, error)
}

// Read parses a file. What is wrong inside it comes back as [Mistakes].
func Read(path string, opts Options) (*Node, error) {
	source, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, source, opts)
}

// ReadText returns a file of at most [MaxBytes], in UTF-8 unless a byte order
// mark says otherwise.
func ReadText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", unreadable(path, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return "", unreadable(path, err)
	}
	if len(data) > MaxBytes {
		return "", mistakeAt(Pos{File: path}, "the file is larger than %d MiB", MaxBytes>>20)
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return "", mistakeAt(Pos{File: path, Line: number}, "this line is not UTF-8 text; save the file as UTF-8")
		}
	}
	return string(data), nil
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// Parse is [Read] for text in memory, which file names in messages.
func Parse(file, source string, opts Options) (*Node, error) {
	if opts.Fill != nil {
		source = maskPlaceholders(source)
	}
	root := &Node{Pos: Pos{file, 1, 1}}
	b := builder{file: file, opts: opts, built: map[*yaml.Node]*Node{}}
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxMistake(file, source, err)
		}
		for _, content := range document.Content {
			n, err := b.build(content, 1)
			switch {
			case err != nil:
				return nil, err
			case root.Kind == Null && n.Kind != Null:
				root = n
			case n.Kind != Null:
				return nil, mistakeAt(n.Pos, "a second YAML document starts here; remove the --- above it")
			}
		}
	}
}

// barePath matches a key's value that is a lone dash or starts as a glob, both of
// which YAML takes for its own punctuation.
var barePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w: +(-|\*(?:[*./][^\s,}]*)?)\s*(?:[,}#]|$)`) })

func syntaxMistake(file, source string, err error) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return mistakeAt(Pos{File: file}, "not valid YAML: %v", err)
	}
	pos, message := Pos{file, cause.Mark.Line, cause.Mark.Column}, cause.Message
	if began := cause.ContextMark.Line; began > 0 && began != pos.Line {
		message += fmt.Sprintf(", %s that starts on line %d", cause.ContextMsg, began)
	}
	if lines := strings.Split(source, "\n"); pos.Line > 0 && pos.Line <= len(lines) {
		if strings.HasPrefix(strings.TrimLeft(lines[pos.Line-1], " "), "\t") {
			message = "this line is indented with a tab; use spaces"
		} else if near := lines[max(pos.Line-4, 0):pos.Line]; strings.Contains(strings.Join(near, ""), "\u00a0") {
			message += "; on this line or just above is a no-break space, which YAML takes for a letter"
		} else if bare := barePath().FindStringSubmatch(lines[pos.Line-1]); bare != nil {
			message += fmt.Sprintf("; put the value %s in quotes", bare[1])
		}
	}
	return mistakeAt(pos, "not valid YAML: %s", message)
}
