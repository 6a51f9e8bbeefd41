// Command release builds graphfold's archives. Run it in the root of the repository:
//
//	go run ./internal/release [-version v1.2.3] [-o dist] [TARGET...]
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/atomicfile"
)

// Linux's usual builds can load CUDA, and so need glibc. The static ones need nothing.
var targets = []string{
	"linux-amd64", "linux-amd64-static", "linux-arm64", "linux-arm64-static", "darwin-amd64", "darwin-arm64", "windows-amd64", "windows-arm64",
}

const program = "./cmd/graphfold"

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version to stamp (default: from git describe)")
	folder := flag.String("o", "dist", "the folder to write")
	flag.Parse()
	chosen := targets
	if flag.NArg() > 0 {
		chosen = flag.Args()
	}
	if err := release(".", *folder, *version, chosen); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(root, folder, version string, chosen []string) (err error) {
	if version == "" {
		if version, err = output(root, nil, "git", "describe", "--tags", "--always", "--dirty"); err != nil {
			return err
		}
	}
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(version) {
		return fmt.Errorf("%q cannot be a version", version)
	}
	for _, target := range chosen {
		if !slices.Contains(targets, target) {
			return fmt.Errorf("unknown target %q; the targets are %v", target, targets)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, target := range chosen {
		files, err := contents(root, version, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		top, extension, pack := "graphfold-"+version+"-"+target, ".tar.gz", files.writeTar
		if strings.HasPrefix(target, "windows") {
			extension, pack = ".zip", files.writeZip
		}
		archive := filepath.Join(folder, top+extension)
		if err := atomicfile.Write(archive, pack(top)); err != nil {
			return err
		}
		fmt.Println(archive)
	}
	return writeSums(folder, "graphfold-"+version+"-")
}

// contents builds the program, and gathers what goes with it.
func contents(root, version, target string) (archive, error) {
	scratch, err := os.MkdirTemp("", "graphfold-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	parts := strings.Split(target, "-")
	env, tags := []string{"CGO_ENABLED=0", "GOOS=" + parts[0], "GOARCH=" + parts[1]}, "-tags="+strings.Join(parts[2:], ",")
	if _, err := output(root, env, "go", "build", "-trimpath", "-buildvcs=false", tags, "-ldflags=-s -w -X main.version="+version, "-o", scratch, program); err != nil {
		return nil, err
	}
	files := archive{}
	if err := files.add(scratch, "", "*"); err != nil {
		return nil, err
	}
	if err := files.add(root, "", "LICENSE", "README.md", "CHANGELOG.md", "docs/*.md", "examples/*.md", "examples/*.csv", "examples/*.smi", "examples/nci", "examples/*accounts"); err != nil {
		return nil, err
	}
	// The licences of what is linked ask to travel with it.
	modules, err := output(root, env, "go", "list", "-deps", tags, "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}", program)
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(modules, "\n"))) {
		if module, dir, ok := strings.Cut(line, " "); ok && err == nil {
			err = files.add(dir, path.Join("licences", module), "LICEN[CS]E*", "UNLICENSE", "COPYING*", "NOTICE*")
		}
	}
	return files, err
}

// archive holds files by their paths.
type archive map[string][]byte

// add takes in the files and folders that match.
func (a archive) add(dir, under string, patterns ...string) error {
	source := os.DirFS(dir)
	for _, pattern := range patterns {
		matches, _ := fs.Glob(source, pattern) // the patterns are sound
		for _, match := range matches {
			if err := fs.WalkDir(source, match, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					a[path.Join(under, name)], err = fs.ReadFile(source, name)
				}
				return err
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeSums lists all of a version's archives in the folder, so that targets may be built one at a time.
func writeSums(folder, prefix string) error {
	archives := archive{}
	if err := archives.add(folder, "", prefix+"*"); err != nil {
		return err
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(archives)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archives[name]), name)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

func output(dir string, env []string, name string, args ...string) (string, error) {
	command, complaints := exec.Command(name, args...), new(bytes.Buffer)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
