package flux

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

func (l *loader) runBuiltin(b *built, name string, at, with *node) {
	i := slices.IndexFunc(l.kinds, func(k builtin.Kind) bool { return k.IsSpout == b.isSpout && strings.EqualFold(k.Name, name) })
	if i < 0 {
		l.mistakes.Add(at, "there is no builtin %s named %q%s", b.node.Kind(), name, l.builtinHint(name, b.isSpout))
		return
	}
	options := l.kinds[i].New()
	b.node.Component, b.options = options, options
	for stream := range b.Outputs {
		if stream != topology.DefaultStream {
			l.mistakes.Add(b.Node.At("outputs").Key(stream), "%s emits only on the default stream, so nothing would come on %q", name, stream)
		}
	}
	if l.strayOptions(b, l.kinds[i]) {
		return
	}
	if with.IsEmpty() {
		with = &node{Pos: at.Pos, Kind: yamlfile.Map}
	}
	if !l.decode("with", with, options) {
		return
	}
	if err := options.Prepare(absolute(b.folder())); err != nil {
		l.optionMistakes(with, err)
	}
}

// strayOptions rewords each unknown key of a component that is an option of its
// builtin, and reports whether there was one.
func (l *loader) strayOptions(b *built, kind builtin.Kind) (found bool) {
	for _, key := range b.Node.Keys {
		atKey := func(m yamlfile.Mistake) bool { return m.Pos == key.Pos && strings.HasPrefix(m.Message, "unknown key") }
		i := slices.IndexFunc(l.mistakes, atKey)
		if i >= 0 && !slices.ContainsFunc(yamlfile.Decode(b.Node, kind.New()), atKey) {
			l.mistakes[i].Message, found = fmt.Sprintf("%q is an option of %s, so write with: {%s: ...}", key.Text, kind.Name, key.Text), true
		}
	}
	return found
}

// optionMistakes places each of a builtin's errors at the option that it starts with.
func (l *loader) optionMistakes(with *node, err error) {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		for _, err := range joined.Unwrap() {
			l.optionMistakes(with, err)
		}
		return
	}
	key, _, _ := strings.Cut(err.Error(), " ")
	if errors.Is(err, fs.ErrNotExist) {
		if l.opts.Lookup != LookupAll {
			return
		}
		if path := with.Get("path"); path != nil {
			if key = "path"; exists(path.Text) {
				err = fmt.Errorf("%w; a relative path starts from the file's folder, so write %s", err, absolute(path.Text))
			}
		}
	}
	l.mistakes.Add(with.At(strings.Split(strings.Trim(key, `":`), ".")...), "%v", err)
}

func (l *loader) builtinHint(name string, isSpout bool) string {
	var names []string
	for _, k := range l.kinds {
		if k.IsSpout == isSpout {
			names = append(names, k.Name)
		} else if k.Name == name {
			return "; that one belongs under " + map[bool]string{true: "spouts", false: "bolts"}[k.IsSpout]
		}
	}
	return cmp.Or(text.Suggest(name, names), "; there are "+strings.Join(names, ", "))
}

// declareOutputs asks a builtin for its fields, which may depend on its input's.
func (l *loader) declareOutputs(b *built) {
	options := b.options
	if options == nil {
		return
	}
	b.options = nil // So that a cycle ends.
	var input []string
	if b.isSpout {
		input = b.node.Streams[topology.DefaultStream]
	}
	for _, in := range b.node.Inputs {
		if from := l.built[l.topology.Node(in.From)]; from != nil && input == nil {
			l.declareOutputs(from)
			input = from.node.Streams[in.Stream]
		}
	}
	b.broken = b.broken || (!b.isSpout && input == nil)
	fields := options.Outputs(input)
	if declared, ok := b.node.Streams[topology.DefaultStream]; !ok && fields != nil {
		b.node.Streams[topology.DefaultStream] = fields
	} else if ok && fields != nil && len(fields) != len(declared) {
		l.mistakes.Add(b.Node.At("outputs"), "%q emits %s, %q, so outputs must name as many", b.ID, text.Count(len(fields), "value"), fields)
	}
}
