package flux

import (
	"maps"

	"github.com/stormhost/stormhost/topology"
)

// runWrapper stands in for FluxShellSpout and FluxShellBolt.
func (l *loader) runWrapper(b *built) {
	var words command
	var fields []string
	ok := false
	switch c := b.constructor(); len(c.args) {
	case 1:
		ok = l.arguments(c, &words)
	case 2:
		ok = l.arguments(c, &words, &fields)
		b.node.Streams[topology.DefaultStream] = fields
	default:
		l.mistakes.Add(c.at, "%s takes constructorArgs: [[COMMAND...], [FIELD...]], of which the fields are optional", c.name)
	}
	b.broken = b.broken || !ok

	declare := func(stream string, fields []string, ok bool) {
		b.node.Streams[stream], b.broken = fields, b.broken || !ok
	}
	var env map[string]string
	changeDir := true
	l.apply(b.object, methods{
		"setDefaultStream": func(c call) {
			var fields []string
			ok := l.arguments(c, &fields)
			declare(topology.DefaultStream, fields, ok)
		},
		"setNamedStream": func(c call) {
			name, fields := topology.DefaultStream, []string(nil)
			ok := l.arguments(c, &name, &fields)
			declare(name, fields, ok)
		},
		"addComponentConfig": func(c call) {
			var key string
			var value any
			if l.arguments(c, &key, &value) {
				b.node.Config[key], b.places[key] = value, c.args[1]
			}
		},
		"setEnv":         func(c call) { l.arguments(c, &env) },
		"changeChildCWD": func(c call) { l.arguments(c, &changeDir) },
	})
	if env != nil {
		maps.Copy(env, b.Env)
		b.Env = env
	}
	if !changeDir && b.Dir == "" {
		b.Dir = absolute(".")
	}
	l.runCommand(b, words)
}
