package nimbus

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A reason says why a file or folder stays out of the jar.
type reason int

const (
	wanted    reason = iota
	unwanted         // excluded, or nothing that a child would miss
	private          // a secret
	strayLink        // a link to what is not shipped
)

// judge decides about what is found in a shipped folder.
func (p *project) judge(file string) reason {
	if why := p.judgeName(file); why != wanted {
		return why
	}
	if _, err := os.Readlink(file); err != nil {
		return wanted
	}
	target := resolve(file)
	for _, root := range p.roots {
		if way, _ := filepath.Rel(resolve(root), target); filepath.IsLocal(way) && !p.blocked(resolve(root), way) {
			return wanted
		}
	}
	return strayLink
}

// judgeName is judge without regard to where a link leads.
func (p *project) judgeName(file string) reason {
	info, err := os.Stat(file)
	switch _, notLink := os.Readlink(file); {
	case err != nil && notLink != nil:
		return wanted // so that the error is reported
	case err != nil, !info.IsDir() && !info.Mode().IsRegular(), containsFile(p.excluded, info):
		return unwanted
	case !info.IsDir() && secret(file):
		return private
	case local(file, info.IsDir()):
		return unwanted
	}
	return wanted
}

// blocked reports whether the way from dir to a relative path passes what is left out.
func (p *project) blocked(dir, relative string) bool {
	for part := range strings.SplitSeq(filepath.Clean(relative), string(filepath.Separator)) {
		if dir = filepath.Join(dir, part); part != "." && part != ".." && p.judgeName(dir) != wanted {
			return true
		}
	}
	return false
}

// isExcluded also holds for all that is inside an excluded folder.
func (p *project) isExcluded(file string) bool {
	if info, err := os.Stat(file); err == nil && containsFile(p.excluded, info) {
		return true
	}
	return file != filepath.Dir(file) && p.isExcluded(filepath.Dir(file))
}

func containsFile(files []os.FileInfo, file os.FileInfo) bool {
	return slices.ContainsFunc(files, func(other os.FileInfo) bool { return os.SameFile(file, other) })
}

var (
	secretName   = lazyPattern(`(?i)\.env$|^\.env\.|\.env\.(local|dev|prod|stag|test)\w*$|\.(p12|pfx|jks|keytab)$`)
	keyName      = lazyPattern(`(?i)^[^.]*$|\.(pem|key|p8|json)$`)
	keyText      = lazyPattern(`-----BEGIN [A-Z ]*PRIVATE KEY-----`)
	localName    = lazyPattern(`(?i)^\.|^__pycache__$|~$|^#.*#$|\.(bak|orig)$`)
	yamlName     = lazyPattern(`(?i)\.ya?ml($|\.)`)
	topologyText = lazyPattern(`(?m)^\x{FEFF}?(spouts|bolts):|className: *["']?org\.apache\.storm\.`)
)

// secret recognises files of variables, key stores and private keys. It does not
// look inside source files, where a key's first line may be just a constant.
func secret(file string) bool {
	name := filepath.Base(file)
	return secretName().MatchString(name) || keyName().MatchString(name) && keyText().Match(head(file))
}

// local recognises what is of use only on this machine. That goes for topology
// files too, and those for other clusters may hold other passwords.
func local(file string, isDir bool) bool {
	switch name := filepath.Base(file); {
	case localName().MatchString(name):
		return true
	case isDir:
		return exists(filepath.Join(file, "pyvenv.cfg")) || exists(filepath.Join(file, "bin", "activate_this.py")) ||
			exists(filepath.Join(file, "conda-meta"))
	case yamlName().MatchString(name):
		return topologyText().Match(head(file))
	default:
		return strings.HasSuffix(name, ".jar") && isOwnJar(file)
	}
}

// head returns the start of a regular file, or nothing if it cannot be read.
func head(file string) []byte {
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, 64<<10))
	return data
}
