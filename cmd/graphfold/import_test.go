package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

func TestTheSnippetsForPyGRun(t *testing.T) {
	if testing.Short() {
		t.Skip("this starts PyTorch")
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), testenv.Python(t), "-B", filepath.Join(root, "pyg/testdata/manual.py"), filepath.Join(root, "docs/pyg.md"))
	command.Dir = t.TempDir()
	if err := os.CopyFS(filepath.Join(command.Dir, "examples/nci"), os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
