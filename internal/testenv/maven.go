package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// installJars returns a folder with the jars of the artifacts, each written as
// "group:name:version", and of all that they need.
func installJars(name string, artifacts []string) (string, error) {
	if err := Find("java"); err != nil {
		return "", err
	}
	dir, err := cached(name, artifacts, func(dir string) error { return fetchJars(dir, artifacts) })
	return filepath.Join(dir, "lib"), err
}

// fetchJars has Maven fill dir/lib.
func fetchJars(dir string, artifacts []string) error {
	var dependencies strings.Builder
	for _, artifact := range artifacts {
		part := strings.Split(artifact, ":")
		fmt.Fprintf(&dependencies,
			"<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>\n",
			part[0], part[1], part[2])
	}
	if err := os.WriteFile(filepath.Join(dir, "pom.xml"), fmt.Appendf(nil, pom, &dependencies), 0o644); err != nil {
		return err
	}
	return maven(dir, "dependency:copy-dependencies")
}

// maven runs a goal that writes to dir/lib.
func maven(dir string, args ...string) error {
	// Installations share Maven's own repository, which has no lock by default.
	_, err := locked("maven", nil, func(string) error {
		return run(dir, append([]string{"mvn", "--batch-mode", "--quiet", "-DoutputDirectory=" + filepath.Join(dir, "lib")}, args...)...)
	})
	return err
}

const pom = `<project>
<modelVersion>4.0.0</modelVersion>
<groupId>stormhost</groupId><artifactId>testenv</artifactId><version>0</version>
<dependencies>
%s</dependencies>
</project>
`

// quickJVM trades a JVM's peak speed for a quick start.
var quickJVM = []string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}
