package flux

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stormhost/stormhost/topology"
)

// envConfig returns the config that an env of config.json stands for, as sparse
// makes it. env may be nil.
func (l *loader) envConfig(env *node) map[string]setting {
	config := map[string]setting{}
	var options map[string]any
	l.decode("options", env.Get("options"), &options)
	for key, value := range options {
		config[key] = setting{value, env.Get("options")}
	}
	log := env.Get("log")
	for _, from := range []struct {
		key   string
		value *node
	}{
		{keyLogPath, env.Get("log_path")},
		{keyLogPath, log.Get("path")},
		{"pystorm.log.file", env.Get("log_file")},
		{"pystorm.log.file", log.Get("file")},
		{keyLogLevel, log.Get("level")},
		{"use_virtualenv", env.Get("use_virtualenv")},
		{"virtualenv_root", env.Get("virtualenv_root")},
		{"virtualenv_name", env.Get("virtualenv_name")},
	} {
		if from.value == nil || from.value.Text == "" || from.value.Value() == nil {
			continue
		}
		config[from.key] = setting{from.value.Value(), from.value}
		if from.key == keyLogLevel {
			config[from.key] = setting{strings.ToLower(from.value.Text), from.value}
		}
	}
	// pystorm would die of anything but a whole number, which is all that sparse passes on.
	for _, key := range []string{"max_bytes", "backup_count"} {
		if size := log.Get(key); size.IsEmpty() {
			continue
		} else if n, ok := size.Value().(int); ok {
			config["pystorm.log."+key] = setting{n, size}
		} else {
			l.warnings.Add(size, "%s is not written as a whole number, so it is ignored, as sparse ignores it", key)
		}
	}
	return config
}

func (l *loader) cluster(envName string, env *node) *Streamparse {
	s := &Streamparse{Environment: envName}
	l.decode("nimbus", env.Get("nimbus"), &s.Nimbus)
	l.decode("workers", env.Get("workers"), &s.Workers)
	s.Nimbus = cmp.Or(os.Getenv("STREAMPARSE_NIMBUS"), s.Nimbus)
	if l.topology != nil {
		config := l.topology.Config
		name, _ := config["virtualenv_name"].(string)
		s.UseVirtualenv, s.VirtualenvName = config.Bool("use_virtualenv", true), cmp.Or(name, l.topology.Name)
		s.VirtualenvRoot, _ = config["virtualenv_root"].(string)
		if workers := machines(config["storm.workers.list"]); len(workers) > 0 {
			s.Workers = workers
		}
	}
	return s
}

// machines takes a list, or names with commas between them.
func machines(value any) (names []string) {
	switch value := value.(type) {
	case string:
		return strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	case []any:
		for _, name := range value {
			names = append(names, fmt.Sprint(name))
		}
	}
	return names
}

// adjustConfig makes the last changes that sparse makes, and those of a local run.
func (l *loader) adjustConfig() {
	config := l.topology.Config
	if config.Bool(topology.KeyDebug, false) {
		config[keyLogLevel] = "debug"
	}
	if l.opts.Lookup != LookupAll {
		return
	}
	for _, key := range []string{topology.KeyAckers, topology.KeyWorkers} {
		if _, asked := l.opts.Config[key]; !asked {
			config[key] = min(config.Int(key, 1), 1)
		}
	}
	// pystorm dies without the folder, which is often one that only a cluster has.
	if path, _ := config[keyLogPath].(string); path != "" && !l.opts.ReadOnly {
		path = under(absolute(cmp.Or(l.opts.Resources, l.finder.root)), path)
		err := os.MkdirAll(path, 0o750)
		if err == nil {
			err = unix.Access(path, unix.W_OK)
		}
		if config[keyLogPath] = path; err != nil {
			delete(config, keyLogPath)
			l.notes = append(l.notes, "Python's logs go to stormhost's own, as their folder "+path+" cannot be written to: "+err.Error())
		}
	}
}
