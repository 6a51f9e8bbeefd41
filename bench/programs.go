//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

type python struct {
	Python string `env:"GRAPHFOLD_PYTHON" help:"A Python with PyTorch Geometric (default: the one that .ci/python-env installs)."`
}

func (p *python) find() (err error) {
	if p.Python == "" {
		p.Python, err = outputLine("bash", ".ci/python-env")
	}
	return err
}

// programs is graphfold, and the Python that runs its peers.
type programs struct {
	python
	ourProgram
}

type ourProgram struct {
	Program string `help:"A built graphfold (default: build this one)."`
}

// rivals is the two programs, and the model that both are to train.
type rivals struct {
	Data string `arg:"" type:"existingdir" help:"ogbg_molhiv, or another molecule set in OGB's layout."`
	Peer string `arg:"" type:"existingfile" help:"The script that times PyTorch Geometric, pyg_graphs.py."`
	programs
	Width  int `default:"256"`
	Layers int `default:"5"`
}

// prepare finds both programs.
func (p *programs) prepare(dir scratch) error { return cmp.Or(p.find(), p.ourProgram.prepare(dir)) }

func (p *ourProgram) prepare(dir scratch, buildFlags ...string) error {
	if p.Program != "" {
		return nil
	}
	p.Program = dir.path("graphfold")
	_, _, err := output(slices.Concat([]string{"go", "build", "-o", p.Program}, buildFlags, []string{"./cmd/graphfold"})...)
	return err
}

// serve listens on a free port of loopback.
func (p *ourProgram) serve(args ...string) *exec.Cmd {
	return exec.Command(p.Program, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
}

// shape returns flags that both programs take.
func (r *rivals) shape(batch int) []string {
	return strings.Fields(fmt.Sprintf("--width %d --layers %d --batch %d", r.Width, r.Layers, batch))
}
