package main

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/graphfold/graphfold"
)

func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	out, err := output(dir, env, name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func skipUnlessBuilding(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("this builds the whole program, on Linux and without -short")
	}
}

// trainsAndPredicts uses a program in a folder that has the examples.
func trainsAndPredicts(t *testing.T, dir, program, version string) {
	if got := run(t, dir, nil, program, "--version"); !strings.HasPrefix(got, "graphfold "+version+" ") {
		t.Errorf("--version gives %q", got)
	}
	run(t, dir, nil, program, strings.Fields("train examples/nci --epochs 1 --width 16 -o nci.safetensors")...)
	if rows := strings.Count(run(t, dir, nil, program, "predict", "nci.safetensors", "examples/nci"), "\n"); rows != 4991 {
		t.Errorf("%d predictions", rows)
	}
}

func TestTheStaticArchiveTrainsAndPredicts(t *testing.T) {
	skipUnlessBuilding(t)
	folder, target := t.TempDir(), "linux-"+runtime.GOARCH+"-static"
	if err := release(root, folder, "v9.8.7", []string{target}); err != nil {
		t.Fatal(err)
	}
	top := "graphfold-v9.8.7-" + target
	run(t, folder, nil, "sha256sum", "--check", "SHA256SUMS")
	run(t, folder, nil, "tar", "xzf", top+".tar.gz")
	program := filepath.Join(folder, top, "graphfold")
	binary, err := elf.Open(program)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if binary.Section(".interp") != nil {
		t.Error("the static program needs a loader")
	}
	if _, err := os.Stat(filepath.Join(folder, top, "licences/github.com/alecthomas/kong/COPYING")); err != nil {
		t.Error(err)
	}
	trainsAndPredicts(t, filepath.Dir(program), program, "v9.8.7")
}

// The repository is a tagged copy of the working tree. Other modules come from Go's cache, so nothing is fetched.
func TestGoInstallFromAGitURL(t *testing.T) {
	skipUnlessBuilding(t)
	if _, err := output(root, nil, "git", "rev-parse"); err != nil {
		t.Skip("this is not a git checkout")
	}
	folder := t.TempDir()
	repository := filepath.Join(folder, "graphfold.git")
	git := func(args ...string) {
		run(t, root, []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=."}, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	run(t, folder, nil, "git", "init", "--bare", repository)
	git("add", "--all")
	git("commit", "--no-verify", "--no-gpg-sign", "-m", "copy")
	git("tag", "v0.9.8")

	run(t, folder, []string{
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module, "GONOPROXY=" + module, "GOSUMDB=off", "GOPROXY=file://" + run(t, root, nil, "go", "env", "GOMODCACHE") + "/cache/download",
		"GOBIN=" + folder, "GOMODCACHE=" + filepath.Join(folder, "modules"), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
	}, "go", "install", module+"/cmd/graphfold@latest")
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	trainsAndPredicts(t, folder, filepath.Join(folder, "graphfold"), "v0.9.8")
}

func TestAZipHoldsItsFilesUnderOneFolder(t *testing.T) {
	var packed bytes.Buffer
	if err := (archive{"graphfold.exe": []byte("MZ"), "docs/a.md": []byte("text")}).writeZip("top")(&packed); err != nil {
		t.Fatal(err)
	}
	files, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(files, "top/docs/a.md"); string(text) != "text" || len(files.File) != 2 {
		t.Errorf("got %q, %v, among %d files", text, err, len(files.File))
	}
}
