package nimbus

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/stormhost/stormhost/resources"
)

// Storm starts a child from two strings, with no environment or folder of its
// own, and unpacks every file without its execute bit. So each component is "sh"
// and a script that makes up for that.
const (
	ownFolder     = ".stormhost" // for all in the jar that is not the user's
	adapterFolder = ownFolder + "/adapters"
	setupScript   = ownFolder + "/setup.sh"
)

// A launcher is how one component starts. Its paths are those on the node.
type launcher struct {
	dir     string // within the jar
	args    []string
	exports string // shell code
	logDir  string // pystorm needs it to exist
}

var variableName = lazyPattern(`^[A-Za-z_][A-Za-z0-9_]*$`)

// export adds variables, which win over earlier ones.
func (l *launcher) export(env map[string]string, extendPath bool) error {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !variableName().MatchString(name) {
			return fmt.Errorf("its environment has %q, but a name that sh passes on has only letters, digits and _", name)
		}
		inherited := ""
		if name == "PATH" && extendPath {
			inherited = `"$PATH":`
		}
		l.exports += fmt.Sprintf("export %s=%s%s\n", name, inherited, shellescape.Quote(env[name]))
	}
	return nil
}

func (l *launcher) script() []byte {
	var script bytes.Buffer
	script.WriteString(l.exports)
	fmt.Fprintf(&script, ". ./%s\n", setupScript)
	// The folder itself may be kept out of the jar.
	fmt.Fprintf(&script, "mkdir -p %[1]s && cd %[1]s || exit\n", shellescape.Quote("./"+l.dir))
	if l.logDir != "" {
		fmt.Fprintf(&script, "mkdir -p -- %s\n", shellescape.Quote(l.logDir))
	}
	if l.args[0] == "python" {
		fmt.Fprintf(&script, "command -v python >/dev/null || exec python3 %s\n", shellescape.QuoteCommand(l.args[1:]))
	}
	// Without exec, Storm's signals would stop at the shell.
	fmt.Fprintf(&script, "exec %s\n", shellescape.QuoteCommand(l.args))
	return script.Bytes()
}

// addSetup adds the adapters, and the script that all launchers share. It comes
// after every other file.
func (j *jarContents) addSetup() error {
	var executables []string
	for _, file := range j.sorted() {
		if file.executable {
			executables = append(executables, file.Name)
		}
	}
	var script bytes.Buffer
	for names := range slices.Chunk(executables, 200) {
		fmt.Fprintf(&script, "chmod -- +x %s\n", shellescape.QuoteCommand(names))
	}
	for names := range slices.Chunk(j.emptyFolders(), 200) {
		fmt.Fprintf(&script, "mkdir -p -- %s\n", shellescape.QuoteCommand(names))
	}
	script.WriteString(adapterEnvironment())
	j.addData(setupScript, script.Bytes())
	return j.addAdapters()
}

// adapterEnvironment returns shell code for [resources.Environ], whose
// arguments are known only on the node.
func adapterEnvironment() string {
	const dir = "$PWD/" + adapterFolder
	export := func(entry string) string {
		name, value, _ := strings.Cut(entry, "=")
		return fmt.Sprintf(`export %s="%s"`, name, strings.ReplaceAll(value, `"`, `\"`))
	}
	extended := resources.Environ(dir, func(name string) string { return "${" + name + "}" })
	var code strings.Builder
	for _, entry := range resources.Environ(dir, func(string) string { return "" }) {
		name, _, _ := strings.Cut(entry, "=")
		if i := slices.IndexFunc(extended, func(e string) bool { return strings.HasPrefix(e, name+"=") }); i >= 0 {
			fmt.Fprintf(&code, "[ -n \"$%s\" ] && %s || ", name, export(extended[i]))
		}
		code.WriteString(export(entry) + "\n")
	}
	return code.String()
}

func (j *jarContents) addAdapters() error {
	dir, err := os.MkdirTemp("", "stormhost-adapters")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := resources.Install(dir); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(file string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		j.addData(path.Join(adapterFolder, strings.TrimPrefix(file, dir)), data)
		return err
	})
}
