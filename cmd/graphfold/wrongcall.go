package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"
)

// wrongCall marks an error in the command line, as against a failure of the work.
type wrongCall struct{ error }

// explain adds advice to an error of the parser.
func explain(err error) error {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && hasSecondData(failure.Context) {
		return fmt.Errorf("%w; the data is one path, so for tables of nodes and edges give the folder that holds them", err)
	}
	return fmt.Errorf("%w (see graphfold --help)", err)
}

// hasSecondData reports whether the parser had a command's data, and then stopped at another file.
func hasSecondData(parsed *kong.Context) bool {
	isData := func(p *kong.Path) bool { return p.Positional != nil && p.Positional.Name == "data" }
	if parsed == nil || !slices.ContainsFunc(parsed.Path, isData) {
		return false
	}
	rest := parsed.Path[len(parsed.Path)-1].Remainder()
	if len(rest) == 0 {
		return false
	}
	_, err := os.Stat(rest[0])
	return err == nil
}
