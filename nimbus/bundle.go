package nimbus

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stormhost/stormhost/shell"
	"github.com/stormhost/stormhost/topology"
)

// DefaultPlatform is the default of [Options.Platform].
const DefaultPlatform = "linux/amd64"

// maxRequest is the most that Nimbus reads in one call, by default, less some
// room for the rest of the call. It never answers a larger one.
const maxRequest = 1<<20 - 4<<10

// Options say how to [Pack] a topology. The zero value is ready for use.
type Options struct {
	// Workers is the number of JVMs. 0 means topology.workers, or else 1.
	Workers int
	// Platform is the nodes' GOOS/GOARCH. A Go program in the jar must match it.
	Platform string
	// Include names more files and folders for the jar, and Exclude those to keep
	// out. A path that is in both is included.
	Include, Exclude []string
	// StandIn is asked about each node that is not a [shell.Cmd]. It returns the
	// program that does the node's work on the cluster, or nil if there is none.
	StandIn func(*topology.Node) (*Program, error)
}

// A Program is a multilang child that travels in the jar, and starts in a folder
// of its own.
type Program struct {
	Path string   // of the executable, on this machine
	Args []string // without the program's name

	// Files and Data fill its folder, with copies of local files and with bytes.
	Files map[string]string
	Data  map[string][]byte
}

// A Bundle is a topology that is ready to submit. Its fields are for reading.
type Bundle struct {
	Name     string
	Workers  int
	Commands map[string]string // what each component runs on the nodes
	Files    []File            // in the jar, sorted by name
	LeftOut  []string          // the files and folders that were passed over
	Notes    []string          // what the user should know of how it will run

	conf string
	spec topologySpec
}

// Pack checks that Storm can run t, and finds the files that it needs. Its error
// lists every obstacle. It does not change t.
//
// The jar holds the folder that each command starts in, what the command names
// outside that by a relative path, and stormhost's adapters. It leaves out hidden
// files, private keys, topology files, virtualenvs, caches, and links to what it
// does not hold. Programs from the PATH must be on each node.
func Pack(t *topology.Topology, opts Options) (*Bundle, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	if opts.Workers < 0 {
		return nil, fmt.Errorf("the number of workers must be at least 1, not %d", opts.Workers)
	}
	opts.Platform = cmp.Or(opts.Platform, DefaultPlatform)
	p := packer{
		Bundle: &Bundle{
			Name:     t.Name,
			Workers:  cmp.Or(opts.Workers, t.Config.Int(topology.KeyWorkers, 1)),
			Commands: map[string]string{},
		},
		topology: t,
		opts:     opts,
		jar:      &jarContents{files: map[string]File{}, folders: map[string]bool{}},
	}
	if err := p.pack(); err != nil {
		return nil, err
	}
	return p.Bundle, nil
}

// Config returns the topology's config as Nimbus gets it, in JSON.
func (b *Bundle) Config() string { return b.conf }

type packer struct {
	*Bundle
	topology *topology.Topology
	opts     Options
	jar      *jarContents
	mistakes topology.Mistakes
}

func (p *packer) refuse(n *topology.Node, part topology.Part, format string, args ...any) {
	p.mistakes = append(p.mistakes, topology.Mistake{Node: n, Part: part, Message: fmt.Sprintf(format, args...)})
}

func (p *packer) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *packer) pack() error {
	project, err := gather(p.topology, p.opts, p.jar)
	if err != nil {
		return err
	}
	p.checkName()
	p.conf = p.topologyConf()
	p.spec = topologySpec{Spouts: map[string]componentSpec{}, Bolts: map[string]componentSpec{}}
	for i, n := range p.topology.Nodes {
		home := path.Join(ownFolder, fmt.Sprint(i+1))
		if child, err := p.child(n, project, home); err != nil {
			p.refuse(n, topology.PartID, "%v", err)
		} else {
			p.jar.addData(home+".sh", child.script())
			p.Commands[n.ID] = (&shell.Cmd{Args: child.args}).String()
		}
		p.addComponent(n, shellSpec{Program: "sh", Argument: home + ".sh"})
	}
	if size := requestSize(p.Bundle); size > maxRequest {
		p.refuse(nil, topology.PartConfig, "the topology and its config take %d KiB, and Nimbus accepts 1 MiB; move data into files", size>>10)
	}
	if len(p.mistakes) > 0 {
		return p.mistakes
	}
	if err := p.jar.addSetup(); err != nil {
		return err
	}
	p.Files = p.jar.sorted()
	p.noteFiles(project)
	return nil
}

// noteFiles says what a child may miss on the nodes.
func (p *packer) noteFiles(project *project) {
	var foreign []string
	for _, file := range p.Files {
		if file.source != "" {
			delete(project.leftOut, place(file.source)) // it is shipped for another reason
		}
		if strings.ContainsFunc(file.Name, func(r rune) bool { return r > unicode.MaxASCII }) {
			foreign = append(foreign, file.Name)
		}
	}
	p.LeftOut = slices.Sorted(maps.Keys(project.leftOut))
	leftAs := func(why reason) []string {
		return slices.DeleteFunc(slices.Clone(p.LeftOut), func(file string) bool { return project.leftOut[file] != why })
	}
	p.noteSome("left out as secret, unless you include it: %s", leftAs(private))
	p.noteSome("left out as a link to what is not shipped, unless you include it: %s", leftAs(strayLink))
	p.noteSome("a Supervisor without a UTF-8 locale spoils a name that is not ASCII: %s", foreign)
}

func (p *packer) noteSome(format string, names []string) {
	const most = 5
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	if len(names) > 0 {
		p.note(format, strings.Join(names, ", "))
	}
}

// child works out how a node starts. If it needs a folder of its own, that is home.
func (p *packer) child(n *topology.Node, project *project, home string) (*launcher, error) {
	if cmd, ok := n.Component.(*shell.Cmd); ok {
		return p.command(n, cmd, project)
	}
	if p.opts.StandIn != nil {
		if program, err := p.opts.StandIn(n); err != nil {
			return nil, err
		} else if program != nil {
			return p.program(program, project, home)
		}
	}
	return nil, errors.New("it is Go code inside this process, and Storm runs only child processes; " +
		"call shell.Serve with it in a program of its own, and add that with shell.Command")
}

func (p *packer) command(n *topology.Node, cmd *shell.Cmd, project *project) (*launcher, error) {
	switch {
	case len(cmd.Args) == 0:
		return nil, errors.New("its command is empty")
	case n.IsSpout && cmd.Activate == shell.Off:
		return nil, errors.New("it has activate turned off, but Storm always sends activate and waits for the answer")
	case !n.IsSpout && cmd.Heartbeats == shell.Off:
		return nil, errors.New("it has heartbeats turned off, but Storm always sends them")
	}
	l, missing, err := project.locate(cmd)
	if err != nil {
		return nil, err
	}
	for _, file := range missing {
		if filepath.IsAbs(file) {
			p.note("%s %q needs %s on every node: an absolute path is not shipped", n.Kind(), n.ID, file)
		} else {
			p.note("%s %q names %s, which is not shipped unless you include it", n.Kind(), n.ID, file)
		}
	}
	if file, shipped := p.jar.files[path.Join(l.dir, l.args[0])]; shipped && strings.Contains(l.args[0], "/") {
		if err := p.checkPlatform(file.source); err != nil {
			return nil, err
		}
	}
	l.logDir, _ = p.nodeConf(n)["pystorm.log.path"].(string)
	// Storm reads topology.environment only as it starts a worker, so not a node's own.
	return l, errors.Join(l.export(environment(stormConf(n.Config)), false), l.export(cmd.Env, true))
}

func (p *packer) program(program *Program, project *project, home string) (*launcher, error) {
	if err := p.checkPlatform(program.Path); err != nil {
		return nil, err
	}
	executable, err := p.jar.addExecutable(program.Path)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(program.Files)) {
		source := program.Files[name]
		if project.isExcluded(resolve(source)) && !p.jar.has(project.name(place(source))) {
			return nil, fmt.Errorf("it needs %s, which is kept out of the jar", source)
		}
		if err := p.jar.addFile(path.Join(home, name), source); err != nil {
			return nil, err
		}
	}
	for name, data := range program.Data {
		p.jar.addData(path.Join(home, name), data)
	}
	executable, err = filepath.Rel(home, executable)
	return &launcher{dir: home, args: append([]string{executable}, program.Args...)}, err
}

// checkPlatform can judge only Go programs, and lets anything else pass.
func (p *packer) checkPlatform(file string) error {
	built := map[string]string{}
	if info, err := buildinfo.ReadFile(file); err == nil {
		for _, s := range info.Settings {
			built[s.Key] = s.Value
		}
	}
	if platform := built["GOOS"] + "/" + built["GOARCH"]; platform != "/" && platform != p.opts.Platform {
		return fmt.Errorf("%s is built for %s, but the nodes are %s", file, platform, p.opts.Platform)
	}
	return nil
}
