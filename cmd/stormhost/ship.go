package main

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/nimbus"
	"github.com/stormhost/stormhost/topology"
)

// builtinPending is a builtin spout's default topology.max.spout.pending on Storm.
// With no limit its tuples would time out in Storm's queues, and be counted twice.
const builtinPending = 1000

const ownPlatform = goruntime.GOOS + "/" + goruntime.GOARCH

// guardBuiltinSpouts gives builtin spouts the settings that they rely on, whatever
// the cluster's defaults. Without an acker, Kafka would commit unfinished work.
func guardBuiltinSpouts(t *topology.Topology, workers int) {
	const key = topology.KeyMaxSpoutPending
	for _, n := range t.Nodes {
		if _, ok := n.Component.(builtin.Options); !ok || !n.IsSpout {
			continue
		}
		if n.Config[key] == nil && t.Config[key] == nil {
			n.Config[key] = builtinPending
		}
		if t.Config[topology.KeyAckers] == nil {
			t.Config[topology.KeyAckers] = cmp.Or(workers, t.Config.Int(topology.KeyWorkers, 1))
		}
	}
}

// credentials returns a Kafka builtin's settings, or empty ones.
func credentials(n *topology.Node) (tls *kafka.TLS, sasl *kafka.SASL) {
	switch o := n.Component.(type) {
	case *kafka.Spout:
		tls, sasl = o.TLS, o.SASL
	case *kafka.Bolt:
		tls, sasl = o.TLS, o.SASL
	}
	return cmp.Or(tls, &kafka.TLS{}), cmp.Or(sasl, &kafka.SASL{})
}

// nodesOwnSecrets returns the local copies of the secrets that have an absolute
// path. They stay out of the jar even if they lie beside a script.
func nodesOwnSecrets(t *topology.Topology) (files []string) {
	for _, n := range t.Nodes {
		tls, sasl := credentials(n)
		for _, file := range []string{cmp.Or(tls.KeyFile, tls.CertFile), sasl.PasswordFile} {
			if filepath.IsAbs(file) && present(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

func present(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// A builtinShipper turns a project's builtins into children of Storm.
type builtinShipper struct {
	project          *flux.Project
	binary, platform string
	notes            []string
}

func (s *builtinShipper) note(n *topology.Node, note string) {
	s.notes = append(s.notes, fmt.Sprintf("%s %q %s", n.Kind(), n.ID, note))
}

// program is a [nimbus.Options.StandIn]. It may change the builtin's paths.
func (s *builtinShipper) program(n *topology.Node) (*nimbus.Program, error) {
	kind, ok := kindOf(n.Component)
	if !ok {
		return nil, nil
	}
	files := map[string]string{}
	if err := s.adapt(n, files); err != nil {
		return nil, err
	}
	options, err := encodeOptions(n.Component.(builtin.Options))
	if err != nil {
		return nil, err
	}
	binary, err := s.findBinary()
	if err != nil {
		return nil, err
	}
	return &nimbus.Program{
		Path:  binary,
		Args:  []string{serveBuiltin, n.Kind(), kind.Name},
		Files: files,
		Data:  map[string][]byte{optionsFile: options},
	}, nil
}

// adapt refuses a builtin that cannot work on a cluster, and adds what one reads to files.
func (s *builtinShipper) adapt(n *topology.Node, files map[string]string) error {
	if n.IsSpout && s.project.Topology.Config.Int(topology.KeyAckers, 1) == 0 {
		if _, untracked := n.Component.(*builtin.TestWords); !untracked {
			return fmt.Errorf("with %s 0, Storm would ack its tuples before they are processed; allow an acker", topology.KeyAckers)
		}
	}
	switch o := n.Component.(type) {
	case *builtin.Lines:
		s.note(n, "reads its files from the start whenever its worker starts")
		return s.shipLines(o, files)
	case *builtin.Dir:
		return errors.New("it watches a folder on this machine, which the nodes cannot see; feed a cluster through Kafka")
	case *builtin.Print:
		if o.Path != "" && o.Path != "-" {
			return fmt.Errorf("it writes %s on this machine, which the nodes cannot reach; write to Kafka, or drop path to print to the worker's log", o.Path)
		}
		s.note(n, "prints to its worker's log")
	case *builtin.Report:
		s.note(n, "prints to its worker's log only as it closes, which Storm may miss; use print or kafka to see results")
	case *kafka.Spout, *kafka.Bolt:
		return s.shipCredentials(n, files)
	}
	return nil
}

// start returns the folder that a builtin's relative path starts from, which is
// that of the file that defines it. A project does not say which of its files that
// is, so it is the one from whose folder the path leads somewhere.
func (s *builtinShipper) start(path string, leads func(dir string) bool) (string, error) {
	var dirs []string
	for _, file := range s.project.Files {
		if dir := filepath.Dir(file); !filepath.IsAbs(path) && !slices.Contains(dirs, dir) && leads(dir) {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) > 1 {
		return "", fmt.Errorf("%s is in both %s and %s, and submit cannot tell which is meant; rename one", path, dirs[0], dirs[1])
	}
	return append(dirs, s.project.Dir)[0], nil
}

func (s *builtinShipper) shipLines(o *builtin.Lines, files map[string]string) error {
	const advice = "; feed a cluster through Kafka"
	if o.Path == "-" {
		return errors.New("it reads stdin, which the nodes do not have" + advice)
	}
	if o.Follow {
		return errors.New("it follows files on this machine, which the nodes cannot see" + advice)
	}
	dir, err := s.start(o.Path, func(dir string) bool { return o.Prepare(dir) == nil })
	if err != nil {
		return err
	}
	pattern := filepath.Clean(o.Path)
	if filepath.IsAbs(pattern) {
		pattern, _ = filepath.Rel(dir, pattern) // both are absolute
	}
	if !filepath.IsLocal(pattern) {
		return fmt.Errorf("it reads %s, which is not shipped; move that into %s, or feed a cluster through Kafka", o.Path, dir)
	}
	if err := o.Prepare(dir); err != nil {
		return err
	}
	names := []string{pattern}
	if !present(filepath.Join(dir, pattern)) {
		if names, err = doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden()); err != nil {
			return err
		}
	}
	for _, name := range names {
		files[filepath.Join("input", name)] = filepath.Join(dir, name)
	}
	o.Path = filepath.Join("input", pattern)
	return nil
}

// shipCredentials takes along the files with a relative path. An absolute one is
// the nodes' own, which is how a secret stays out of the jar.
func (s *builtinShipper) shipCredentials(n *topology.Node, files map[string]string) error {
	ship := func(name string, path *string) error {
		if filepath.IsAbs(*path) {
			s.note(n, "needs "+*path+" on every node: an absolute path is not shipped")
		} else if *path != "" {
			dir, err := s.start(*path, func(dir string) bool { return present(filepath.Join(dir, *path)) })
			files[name], *path = filepath.Join(dir, *path), name
			return err
		}
		return nil
	}
	tls, sasl := credentials(n)
	err := errors.Join(ship("ca", &tls.CAFile), ship("cert", &tls.CertFile), ship("key", &tls.KeyFile), ship("password", &sasl.PasswordFile))
	if files["key"] != "" || files["cert"] != "" && tls.KeyFile == "" || files["password"] != "" || sasl.Password != "" {
		s.note(n, "has a secret that travels in the jar; to keep it out, give the absolute path of a file on the nodes")
	}
	return err
}

func (s *builtinShipper) findBinary() (string, error) {
	if s.binary != "" {
		info, err := buildinfo.ReadFile(s.binary)
		if errors.Is(err, os.ErrNotExist) {
			return "", fmt.Errorf("--binary: %w", err)
		} else if err != nil || info.Path != "github.com/stormhost/stormhost/cmd/stormhost" {
			return "", fmt.Errorf("--binary: %s is not a stormhost binary", s.binary)
		}
		return s.binary, nil
	}
	if ownPlatform != s.platform {
		return "", fmt.Errorf("a builtin needs stormhost on the nodes, which are %s (--platform), and this one is for %s; name theirs with --binary",
			s.platform, ownPlatform)
	}
	return os.Executable()
}
