package tensorfile

import (
	"os"
	"os/exec"
	"testing"
)

const checkAndResave = `
import sys
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

ours, theirs = sys.argv[1:]
tensors = load_file(ours)
metadata = safe_open(ours, "numpy").metadata()
assert tensors["weight"].tolist() == [[1, -2, 3.5], [0, 5, 6]], tensors
assert metadata["note"] == '\u03b2 "<x>"\n', metadata
save_file(tensors, theirs, metadata)
`

func TestPythonReadsOursAndWeReadPythons(t *testing.T) {
	python := os.Getenv("GRAPHFOLD_PYTHON")
	if python == "" {
		t.Skip("set GRAPHFOLD_PYTHON to a Python with safetensors and numpy; .ci/python-env makes one")
	}
	ours, _ := saved(t, sample())
	theirs := ours + ".resaved"
	if output, err := exec.Command(python, "-c", checkAndResave, ours, theirs).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	got, err := Read(theirs)
	must(t, err)
	if !identical(got, sample()) {
		t.Errorf("got %v, want %v", got, sample())
	}
}
