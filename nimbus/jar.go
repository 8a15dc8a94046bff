package nimbus

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on what one jar holds.
const (
	maxJarSize  = 1 << 30 // bytes, before compression
	maxJarFiles = 200_000
)

// jarComment marks the jars written here, so that one is never packed into the next.
const jarComment = "written by stormhost"

// A File is one file in a jar.
type File struct {
	Name string // under the jar's resources/ folder
	Size int64  // before compression

	source     string // a local file, or else
	data       []byte
	executable bool
}

type jarContents struct {
	files   map[string]File
	folders map[string]bool // the user's
	size    int64           // of the files from the disk
}

func (j *jarContents) has(name string) bool { return j.files[name].Name != "" || j.folders[name] }

// emptyFolders returns the folders that hold no file, which Storm does not unpack.
func (j *jarContents) emptyFolders() []string {
	empty := maps.Clone(j.folders)
	for name := range j.files {
		for ; name != "."; name = path.Dir(name) {
			delete(empty, path.Dir(name))
		}
	}
	return slices.Sorted(maps.Keys(empty))
}

func (j *jarContents) sorted() []File {
	return slices.SortedFunc(maps.Values(j.files), func(a, b File) int { return strings.Compare(a.Name, b.Name) })
}

func (j *jarContents) addData(name string, data []byte) {
	j.files[name] = File{Name: name, Size: int64(len(data)), data: data}
}

func (j *jarContents) addFile(name, source string) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", source)
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8, so Storm could not unpack the jar", source)
	}
	if j.size += info.Size() - j.files[name].Size; j.size > maxJarSize || len(j.files) >= maxJarFiles {
		return fmt.Errorf("with %s the jar passes its limit of %d GiB or %d files; exclude what the components do not need",
			source, maxJarSize>>30, maxJarFiles)
	}
	j.files[name] = File{Name: name, Size: info.Size(), source: source, executable: info.Mode()&0o100 != 0}
	return nil
}

// addExecutable adds a program once, however many components run it, and returns its name.
func (j *jarContents) addExecutable(source string) (string, error) {
	folder := ownFolder + "/bin"
	name := path.Join(folder, filepath.Base(source))
	for i := 2; j.files[name].source != "" && j.files[name].source != source; i++ {
		name = path.Join(folder+fmt.Sprint(i), filepath.Base(source))
	}
	if err := j.addFile(name, source); err != nil {
		return "", err
	}
	file := j.files[name]
	file.executable = true
	j.files[name] = file
	return name, nil
}

// WriteJar writes the jar that [Client.Submit] uploads, reading the files as it goes.
func (b *Bundle) WriteJar(w io.Writer) error {
	archive := zip.NewWriter(w)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	if err := archive.SetComment(jarComment); err != nil {
		return err
	}
	for _, file := range b.Files {
		if err := file.addTo(archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

// SaveJar writes the jar to a file that only its owner can read, since a jar may
// hold secrets. It replaces only a jar that was written here.
func (b *Bundle) SaveJar(name string) error {
	if exists(name) && !isOwnJar(name) {
		return fmt.Errorf("%s exists, and is not a jar that stormhost wrote", name)
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".stormhost-*.jar")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(b.WriteJar(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

func (f File) addTo(archive *zip.Writer) error {
	// A fixed date makes the same files give the same jar.
	date := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: "resources/" + f.Name, Method: zip.Deflate, Modified: date})
	if err != nil {
		return err
	}
	if f.source == "" {
		_, err := entry.Write(f.data)
		return err
	}
	source, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	_, err = io.Copy(entry, source)
	return err
}

func isOwnJar(file string) bool {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return false
	}
	defer func() { _ = archive.Close() }()
	return archive.Comment == jarComment
}
