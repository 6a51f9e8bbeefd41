package main

import (
	"fmt"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/internal/atomicfile"
)

// checkOutput refuses, before any work, a file that would mix with the summary, destroy an input, or fail to be written.
func checkOutput(what, output string, inputs ...string) error {
	if output == "" || output == "-" || isStandardOutput(output) {
		return wrongCall{fmt.Errorf("%s cannot go to standard output; give -o the name of a file", what)}
	}
	if err := graphfold.ProtectInputs(output, inputs...); err != nil {
		return err
	}
	return atomicfile.CheckWritable(output)
}
