package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/graphfold/graphfold/model"
)

// version is set when a release is linked. Other builds have the module's, which Go derives from git.
var version string

type versionFlag bool

// BeforeReset runs before kong asks for a command.
func (versionFlag) BeforeReset(app *kong.Kong) error {
	module, platform := "(devel)", runtime.GOOS+"/"+runtime.GOARCH
	if build, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(build.Main.Version, module)
		for _, setting := range build.Settings {
			if setting.Key == "-tags" {
				platform += " " + setting.Value
			}
		}
	}
	fmt.Fprintf(app.Stdout, "graphfold %s (%s, %s, model format %d)\n", cmp.Or(version, module), runtime.Version(), platform, model.FormatVersion)
	app.Exit(0)
	return nil
}
