package flux

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stormhost/stormhost/internal/text"
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

const (
	streamparseConfig     = "config.json"
	streamparseTopologies = "topologies"
	streamparseSource     = "src"

	keyLogPath  = "pystorm.log.path"
	keyLogLevel = "pystorm.log.level"
)

// Streamparse is what a streamparse project says about its cluster.
type Streamparse struct {
	Environment    string   // the env that was chosen
	Nimbus         string   // HOST or HOST:PORT; STREAMPARSE_NIMBUS overrides it
	Workers        []string // the machines
	UseVirtualenv  bool     // true unless the project says otherwise
	VirtualenvRoot string
	VirtualenvName string // the topology's name, unless the project gives another
}

func isStreamparse(dir string) bool { return exists(filepath.Join(dir, streamparseConfig)) }

// asksForStreamparse settles a folder that holds a topology.yaml as well.
func asksForStreamparse(dir string, opts Options) bool {
	return isStreamparse(dir) && (opts.Environment != "" || exists(filepath.Join(dir, streamparseTopologies, opts.Name+".py")))
}

// isStreamparseConfig also takes a file of another name, as sparse's --config does.
func isStreamparseConfig(path string) bool {
	if filepath.Ext(path) != ".json" {
		return false
	}
	root, _ := yamlfile.ReadJSON(path) // Whoever reads it next reports its mistakes.
	return filepath.Base(path) == streamparseConfig || root.Get("envs") != nil
}

// configOfTopology returns the config.json of the project whose folder of
// topologies holds a Python file, or "" if there is none.
func configOfTopology(path string) string {
	if filepath.Ext(path) != ".py" {
		return ""
	}
	for _, up := range []string{".", "..", "../..", "../../.."} {
		config := filepath.Join(filepath.Dir(path), up, streamparseConfig)
		root, _ := yamlfile.ReadJSON(config) // Loading the project reports its mistakes.
		folder, _ := topologyFolder(root)
		if exists(config) && sameFile(under(filepath.Dir(config), folder), filepath.Dir(path)) {
			return config
		}
	}
	return ""
}

// topologyFolder is relative to the project. config may be nil.
func topologyFolder(config *node) (string, error) {
	folder := streamparseTopologies
	err := yamlfile.DecodeAs("topology_specs", config.Get("topology_specs"), &folder).Err()
	return folder, err
}

func loadStreamparse(ctx context.Context, config string, opts Options) (*Project, error) {
	root, err := yamlfile.ReadJSON(config)
	if err != nil {
		return nil, err
	}
	envName, env, err := chooseEnv(root, opts.Environment)
	if err != nil {
		return nil, err
	}
	folder, err := topologyFolder(root)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(config)
	if filepath.Base(config) != streamparseConfig && !isDir(under(dir, folder)) {
		dir = "." // sparse takes the project from there, wherever its config lies.
	}
	if opts.Name, err = chooseTopology(under(dir, folder), opts.Name); err != nil {
		return nil, err
	}
	path := filepath.Join(under(dir, folder), opts.Name+".py")
	if source := filepath.Join(dir, streamparseSource); opts.Resources == "" && isDir(source) {
		opts.Resources = source
	}
	l, err := newLoader(path, dir, opts)
	if err != nil {
		return nil, err
	}
	l.files = []string{absolute(root.File)}
	if l.plan, err = l.importTopology(ctx, envName); err != nil {
		return nil, err
	}
	mergeMap(l.plan.config, l.envConfig(env), false)
	delete(l.plan.config, topology.KeySerializer) // The children are told to speak JSON.
	l.build()
	cluster := l.cluster(envName, env)
	if len(l.mistakes) == 0 {
		l.adjustConfig()
		l.warnOfMissingTicks()
	}
	project, err := l.project()
	if err == nil {
		project.Streamparse = cluster
	}
	return project, err
}

func chooseEnv(root *node, name string) (string, *node, error) {
	var envs map[string]*node
	ms := yamlfile.DecodeAs("envs", root.Get("envs"), &envs)
	if root.Get("envs") == nil && root.Get("topology_specs") == nil {
		ms.Add(root, `this is not the config.json of a streamparse project: it has no "envs"; name a topology file instead of its folder`)
	}
	if len(ms) > 0 || (len(envs) == 0 && name == "") {
		return "", nil, ms.Err()
	}
	name, err := choose("env", "-e", name, slices.Sorted(maps.Keys(envs)))
	if err != nil {
		ms.Add(root.Key("envs"), "%v", err)
	}
	return name, envs[name], ms.Err()
}

func chooseTopology(dir, name string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", fmt.Errorf("cannot read the project's topologies: %w", err)
	}
	var names, others []string
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		switch stem := strings.TrimSuffix(entry.Name(), extension); {
		case extension == ".py" && stem != "__init__" && !strings.HasPrefix(stem, "."):
			names = append(names, stem)
		case (extension == ".clj" || extension == ".java") && (name == "" || name == stem):
			others = append(others, filepath.Join(dir, entry.Name()))
		}
	}
	if len(others) > 0 && !slices.Contains(names, name) && (name != "" || len(names) == 0) {
		return "", needsJVM(others[0])
	}
	if name, err = choose("topology", "-n", name, names); err != nil {
		return "", fmt.Errorf("%s: %w", dir, err)
	}
	return name, nil
}

// choose returns the name that was asked for, or the only one that there is.
func choose(what, flag, name string, names []string) (string, error) {
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
		return "", fmt.Errorf("there is no %s", what)
	case name == "" && len(names) == 1:
		return names[0], nil
	case name == "":
		return "", fmt.Errorf("choose one %s with %s: %s", what, flag, list)
	case !slices.Contains(names, name):
		return "", fmt.Errorf("there is no %s named %q%s", what, name, cmp.Or(text.Suggest(name, names), "; choose from "+list))
	}
	return name, nil
}
