package graphfold

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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
		ofDataset := strings.HasSuffix(existing, ".txt") // as all of TU's files do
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
