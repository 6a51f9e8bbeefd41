//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// measured is what a program printed, and what the system saw of it.
type measured struct {
	GraphsPerSecond    float64 `json:"graphs_per_second"`
	PredictedPerSecond float64 `json:"predicted_per_second"`
	NodesPerSecond     float64 `json:"nodes_per_second"`
	RowsRatio          float64 `json:"rows_ratio"`
	ActivationBytes    float64 `json:"activation_bytes"`
	SavedMB            float64 `json:"saved_for_backward_mb"`
	PeakBytes          float64 `json:"peak_bytes"`
	PeakGPUMB          float64 `json:"peak_gpu_mb"`
	peakMB, seconds    float64
}

type python struct {
	Python string `env:"GRAPHFOLD_PYTHON" help:"A Python with PyTorch Geometric (default: the one that .ci/python-env installs)."`
}

func (p *python) find() error {
	if p.Python != "" {
		return nil
	}
	path, _, err := output("bash", ".ci/python-env")
	p.Python = strings.TrimSpace(string(path))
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

// prepare finds both programs, and returns a folder that the caller must remove.
func (r *programs) prepare() (dir string, err error) {
	if err := r.find(); err != nil {
		return "", err
	}
	return r.ourProgram.prepare()
}

func (r *ourProgram) prepare() (dir string, err error) {
	if dir, err = os.MkdirTemp("", "graphfold-bench"); err != nil || r.Program != "" {
		return dir, err
	}
	r.Program = filepath.Join(dir, "graphfold")
	if _, _, err = output("go", "build", "-o", r.Program, "./cmd/graphfold"); err != nil {
		_ = os.RemoveAll(dir)
	}
	return dir, err
}

// shape returns flags that both programs take.
func (r *rivals) shape(batch int) []string {
	return strings.Fields(fmt.Sprintf("--width %d --layers %d --batch %d", r.Width, r.Layers, batch))
}

func measure(command []string) (measured, error) {
	m, text, err := watch(command)
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	return m, err
}

// watch is measure for a program that prints no JSON.
func watch(command []string) (m measured, text []byte, err error) {
	start := time.Now()
	text, state, err := output(command...)
	if err != nil {
		return m, nil, err
	}
	m.seconds, m.peakMB = time.Since(start).Seconds(), peakMB(state)
	return m, text, nil
}

func peerCommand(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	// These settings would hold the peer's BLAS to an older processor's kernels.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	return cmd
}

func output(command ...string) ([]byte, *os.ProcessState, error) {
	var messages bytes.Buffer
	cmd := peerCommand(command...)
	cmd.Stderr = &messages
	text, err := cmd.Output()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &messages)
	}
	return text, cmd.ProcessState, nil
}
