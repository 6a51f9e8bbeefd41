package graphfold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/atomicfile"
)

// CheckOutput returns an error, before any work, if writing a kind of file at output would fail, destroy
// one of the inputs, or replace a file of another kind, which only a slip of the hand would ask for.
func CheckOutput(output string, kind FileKind, inputs ...string) error {
	if err := cmp.Or(ProtectInputs(output, inputs...), atomicfile.CheckWritable(output)); err != nil {
		return err
	}
	if held := kindAt(output); held != "" && held != kind {
		return fmt.Errorf("%s holds %s, which is not replaced with %s; choose another name for the output, or delete that file", output, held, kind)
	}
	return nil
}

// ProtectInputs returns an error if writing output would destroy one of the
// inputs, or spoil a dataset folder among them.
func ProtectInputs(output string, inputs ...string) error {
	target, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	existing, err := filepath.EvalSymlinks(target)
	if err == nil {
		target = existing
	}
	for _, input := range inputs {
		if input == "-" {
			input = "/dev/stdin" // which a shell may have opened on the output
		}
		ofDataset := dataset.MayRead(existing) && kindAt(existing) != PredictionsFile
		for at := target; at != filepath.Dir(at); at = filepath.Dir(at) {
			if sameFile(at, input) && (at == target || ofDataset) {
				return fmt.Errorf("%s is an input, or lies among its files; choose another name for the output", output)
			}
			ofDataset = ofDataset || slices.Contains([]string{"raw", "split", "mapping"}, filepath.Base(at))
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
