//go:build linux || darwin

package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	if info.Mode() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
	}
}

func TestPermissions(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "model")
	must(t, Write(path, text("new")))
	wantMode(t, path, 0o640)
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o444} {
		must(t, os.Chmod(path, mode))
		must(t, Write(path, text("newer")))
		wantMode(t, path, mode)
	}
}

func TestFolderWithoutPermission(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	folder := t.TempDir()
	must(t, os.Chmod(folder, 0o555))
	wantRefused(t, filepath.Join(folder, "model"), "permission denied")
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("runs/7", 0o777))
	must(t, os.Symlink("runs/7", "current"))
	must(t, os.Symlink("../model", "runs/7/best"))
	must(t, os.Symlink("current/best", "latest"))
	for _, content := range []string{"made through a dangling link", "replaced"} {
		must(t, Write("latest", text(content)))
		wantContent(t, "runs/model", content)
		wantContent(t, "latest", content)
	}

	must(t, os.Symlink("loop", "loop"))
	wantRefused(t, "loop", "symbolic links")
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	must(t, CheckWritable(path)) // must not wait for a reader

	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	must(t, Write(path, text("through")))
	got, err := io.ReadAll(reader)
	must(t, err)
	must(t, reader.Close())
	if string(got) != "through" {
		t.Errorf("read %q from the pipe", got)
	}
	wantMode(t, path, fs.ModeNamedPipe|0o600)
}

func TestRedirectedOutputKeepsItsOrder(t *testing.T) {
	_, path := oldFile(t)
	file, err := os.Create(path)
	must(t, err)
	defer func(original *os.File) { os.Stdout = original }(os.Stdout)
	os.Stdout = file

	must(t, text("before ")(file))
	must(t, Write(fmt.Sprintf("/dev/fd/%d", file.Fd()), text("during ")))
	must(t, text("after")(file))
	must(t, file.Close())
	wantContent(t, path, "before during after")
}

func TestKilledWritersDoNotPileUp(t *testing.T) {
	const pathVariable = "ATOMICFILE_DIE_WRITING"
	if path := os.Getenv(pathVariable); path != "" {
		must(t, Write(path, func(io.Writer) error {
			must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
			select {}
		}))
	}

	folder, path := oldFile(t)
	for range 3 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), pathVariable+"="+path)
		if child.Run() == nil {
			t.Fatal("the writer survived")
		}
		wantContent(t, path, "old")
		if names := namesIn(t, folder); len(names) != 2 {
			t.Fatalf("the folder holds %q, want the old file and one temporary", names)
		}
	}
	must(t, Write(path, text("new")))
	wantNames(t, folder, "model")
}

func TestLiveTemporaryIsSpared(t *testing.T) {
	folder, path := oldFile(t)
	must(t, Write(path, func(w io.Writer) error {
		must(t, Write(filepath.Join(folder, "other"), text("other")))
		return text("new")(w)
	}))
	wantContent(t, path, "new")
}
