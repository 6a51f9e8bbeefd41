package main

import (
	"fmt"
	"os"

	"github.com/graphfold/graphfold"
)

// checkOutput is graphfold.CheckOutput for a path that must name a file.
func checkOutput(kind graphfold.FileKind, output string, inputs ...string) error {
	if err := needFile(kind, output); err != nil {
		return err
	}
	return graphfold.CheckOutput(output, kind, inputs...)
}

func needFile(kind graphfold.FileKind, output string) error {
	if !namesFile(output) {
		return wrongCall{fmt.Errorf("%s cannot go to standard output; give the name of a file", kind)}
	}
	return nil
}

// namesFile reports whether what is written to an output stays apart from the summary.
func namesFile(output string) bool { return output != "" && output != "-" && !isStandardOutput(output) }

func isStandardOutput(path string) bool {
	file, err := os.Stat(path)
	out, outErr := os.Stdout.Stat()
	return err == nil && outErr == nil && os.SameFile(file, out) && path != os.DevNull
}
