package flux

import (
	"path/filepath"
	"slices"
	"strings"
)

// An interpreter is a program whose first plain argument is a script.
type interpreter struct {
	inline   string   // the letters of the options that give code in place of a script
	long     []string // their long forms
	valued   []string // the options whose value is the next argument
	commands []string // first arguments that are not files
}

var (
	shells = &interpreter{inline: "cs", valued: []string{"-o", "-O"}}
	python = &interpreter{inline: "cm", valued: []string{"-W", "-X", "--check-hash-based-pycs"}}
	nodeJS = &interpreter{
		inline: "ep", long: []string{"--eval", "--print", "--run"}, commands: []string{"inspect"},
		valued: []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "-C", "--conditions"},
	}
	ruby = &interpreter{inline: "eS", valued: []string{"-r", "-I", "-E", "--encoding"}}
	php  = &interpreter{inline: "r", valued: []string{"-d", "-c"}}
	perl = &interpreter{inline: "eES", valued: []string{"-I"}}

	interpreters = map[string]*interpreter{
		"sh": shells, "bash": shells, "dash": shells, "zsh": shells, "ksh": shells,
		"python": python, "pypy": python, "node": nodeJS, "nodejs": nodeJS, "ruby": ruby, "php": php, "perl": perl,
	}
	scriptExtensions = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh", ".php", ".pl", ".lua", ".r", ".go", ".jar", ".dll", ".exe"}
)

// interpreterOf takes a program's name, with or without a version.
func interpreterOf(name string) *interpreter {
	return interpreters[strings.TrimRight(name, "0123456789.")]
}

func isScript(path string) bool {
	return slices.Contains(scriptExtensions, strings.ToLower(filepath.Ext(path)))
}

// runsInline reports whether an option, or the last of a cluster such as -uc,
// says that there is no script.
func (in *interpreter) runsInline(option string) bool {
	if name, _, _ := strings.Cut(option, "="); slices.Contains(in.long, name) {
		return true
	}
	isCluster := len(option) > 1 && len(option) <= 4 && option[0] == '-' && option[1] != '-'
	return isCluster && (strings.ContainsAny(option[len(option)-1:], in.inline) || strings.ContainsAny(option[1:2], in.inline))
}

// A script is the file that a command runs.
type script struct {
	word    int      // of the command
	files   []string // it is whichever of these exists
	certain bool     // if not, it only helps to pick the folder
}

// scriptOf returns a command's script, which has no files if there is none.
func scriptOf(words []string) script {
	if words[0] == streamparseRun {
		return componentModule(words)
	}
	in := interpreterOf(filepath.Base(words[0]))
	if in == nil {
		if strings.Contains(words[0], "/") && !filepath.IsAbs(words[0]) {
			return script{0, words[:1], true}
		}
		return likelyScript(words)
	}
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case slices.Contains(in.valued, word):
			i++
		case in == python && word == "-m" && i+1 < len(words):
			module, _, _ := strings.Cut(words[i+1], ".")
			return script{i + 1, []string{module + ".py", module}, false}
		case word == "-" || in.runsInline(word):
			return script{}
		case strings.HasPrefix(word, "-") || slices.Contains(in.commands, word):
		case !isScript(word) && i > 1 && strings.HasPrefix(words[i-1], "--") && i+1 < len(words):
			// It may be the value of an option that is not listed here.
			return likelyScript(words)
		case in == nodeJS:
			return script{i, []string{word, word + ".js"}, true}
		default:
			return script{i, []string{word}, true}
		}
	}
	return script{}
}

// componentModule returns the module of the class that streamparse_run is given.
// It is not certain, since the module may be an installed one.
func componentModule(words []string) script {
	last := len(words) - 1
	class := words[last][strings.LastIndex(words[last], " ")+1:]
	module := filepath.Dir(strings.ReplaceAll(class, ".", "/"))
	return script{last, []string{module + ".py", module + "/__init__.py"}, false}
}

// likelyScript serves programs that are not known here, such as env or uv.
func likelyScript(words []string) script {
	if i := slices.IndexFunc(words[1:], isScript); i >= 0 {
		return script{i + 1, words[i+1 : i+2], false}
	}
	return script{}
}
