package main

import (
	"fmt"

	"github.com/graphfold/graphfold"
)

// checkOutput is graphfold.CheckOutput, and also refuses a file that would mix with the summary.
func checkOutput(kind graphfold.FileKind, output string, inputs ...string) error {
	if output == "" || output == "-" || isStandardOutput(output) {
		return wrongCall{fmt.Errorf("%s cannot go to standard output; give the name of a file", kind)}
	}
	return graphfold.CheckOutput(output, kind, inputs...)
}
