package main

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"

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

func limitBuiltinSpouts(t *topology.Topology) {
	const key = topology.KeyMaxSpoutPending
	for _, n := range t.Nodes {
		if _, ok := n.Component.(builtin.Options); ok && n.IsSpout && n.Config[key] == nil && t.Config[key] == nil {
			if n.Config == nil {
				n.Config = topology.Config{}
			}
			n.Config[key] = builtinPending
		}
	}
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
	case *kafka.Spout:
		s.shipCredentials(n, o.TLS, o.SASL, files)
	case *kafka.Bolt:
		s.shipCredentials(n, o.TLS, o.SASL, files)
	}
	return nil
}

func (s *builtinShipper) shipLines(o *builtin.Lines, files map[string]string) error {
	const advice = "; feed a cluster through Kafka"
	dir, pattern := s.project.Dir, filepath.Clean(o.Path)
	if filepath.IsAbs(pattern) {
		pattern, _ = filepath.Rel(dir, pattern) // both are absolute
	}
	switch {
	case o.Path == "-":
		return errors.New("it reads stdin, which the nodes do not have" + advice)
	case o.Follow:
		return errors.New("it follows files on this machine, which the nodes cannot see" + advice)
	case !filepath.IsLocal(pattern):
		return fmt.Errorf("it reads %s, which is not shipped; move that into %s, or feed a cluster through Kafka", o.Path, dir)
	}
	if err := o.Prepare(dir); err != nil {
		return err
	}
	names := []string{pattern}
	if _, err := os.Stat(filepath.Join(dir, pattern)); err != nil {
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
func (s *builtinShipper) shipCredentials(n *topology.Node, tls *kafka.TLS, sasl *kafka.SASL, files map[string]string) {
	ship := func(name string, path *string) {
		if filepath.IsAbs(*path) {
			s.note(n, "needs "+*path+" on every node: an absolute path is not shipped")
		} else if *path != "" {
			files[name], *path = filepath.Join(s.project.Dir, *path), name
		}
	}
	if tls != nil {
		ship("ca", &tls.CAFile)
		ship("cert", &tls.CertFile)
		ship("key", &tls.KeyFile)
	}
	if sasl != nil {
		ship("password", &sasl.PasswordFile)
	}
	if files["cert"] != "" || files["password"] != "" || sasl != nil && sasl.Password != "" {
		s.note(n, "has a secret that travels in the jar; to keep it out, give the absolute path of a file on the nodes")
	}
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
