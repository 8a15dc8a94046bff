package flux

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// checkShebang names what keeps the system from starting an executable script,
// which the system itself reports as a missing file or a bad format.
func checkShebang(path, written string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil // A program need not be readable.
	}
	defer file.Close()
	var head [256]byte
	n, _ := file.Read(head[:])
	line, _, _ := strings.Cut(string(head[:n]), "\n")
	interpreter, found := strings.CutPrefix(line, "#!")
	words := strings.Fields(interpreter)
	// Some interpreters put up with a CR after a flag, but none is found with one in its name.
	endsInName := len(words) == 1 || (len(words) == 2 && filepath.Base(words[0]) == "env")
	switch {
	case strings.HasPrefix(line, "\ufeff#!"):
		return fmt.Errorf("%s has a byte order mark before its #!; save it without, or put its interpreter first", written)
	case found && endsInName && strings.HasSuffix(line, "\r"):
		return fmt.Errorf("the #! line of %s ends in CRLF; save it with LF, or put its interpreter first", written)
	case !found && isScript(path) && !strings.Contains(line, "\x00"):
		return fmt.Errorf("%s has no #! line; add one, or put its interpreter first", written)
	}
	return nil
}
