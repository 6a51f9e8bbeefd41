//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// measured is what a program printed, and what the system saw of it.
type measured struct {
	GraphsPerSecond float64 `json:"graphs_per_second"`
	RowsRatio       float64 `json:"rows_ratio"`
	ActivationBytes float64 `json:"activation_bytes"`
	SavedMB         float64 `json:"saved_for_backward_mb"`
	peakMB, seconds float64
}

type results struct{ train, oneThread, predict, peerTrain, peerPredict measured }

func (o *options) runPrograms() (r results, err error) {
	dir, err := os.MkdirTemp("", "graphfold-bench")
	if err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program, model := filepath.Join(dir, "graphfold"), filepath.Join(dir, "model.safetensors")
	if _, _, err := output("go", "build", "-o", program, "./cmd/graphfold"); err != nil {
		return r, err
	}
	if o.Python == "" {
		path, _, err := output("bash", ".ci/python-env")
		if err != nil {
			return r, err
		}
		o.Python = strings.TrimSpace(string(path))
	}

	shape := strings.Fields(fmt.Sprintf("--width %d --layers %d --batch %d", o.Width, o.Layers, o.Batch))
	train := slices.Concat([]string{program, "train", o.Data, "--preset", "ogb", "--json", "-o", model}, shape)
	peer := func(job string) []string {
		// Always about 6,000 graphs, which is the script's own default.
		return slices.Concat([]string{o.Python, o.Peer, job, o.Data, "--batches", fmt.Sprint(max(6144/o.Batch, 2))}, shape)
	}
	for round := range o.Rounds {
		for _, job := range []struct {
			name    string
			best    *measured
			command []string
		}{
			{"PyG training", &r.peerTrain, peer("train")},
			{"graphfold training", &r.train, slices.Concat(train, []string{"--epochs", "2"})},
			{"graphfold training on one thread", &r.oneThread, slices.Concat(train, []string{"--epochs", "1", "--threads", "1"})},
			{"PyG prediction", &r.peerPredict, peer("predict")},
			{"graphfold prediction", &r.predict, []string{program, "predict", model, o.Data, "--json", "-o", filepath.Join(dir, "out.csv")}},
		} {
			m, err := measure(job.command)
			if err != nil {
				return r, err
			}
			log.Printf("round %d: %s: %.0f graphs/s, %.0f MB", round+1, job.name, m.GraphsPerSecond, m.peakMB)
			if m.GraphsPerSecond > job.best.GraphsPerSecond {
				*job.best = m
			}
		}
	}
	return r, nil
}

func measure(command []string) (m measured, err error) {
	start := time.Now()
	text, state, err := output(command...)
	if err != nil {
		return m, err
	}
	m.seconds, m.peakMB = time.Since(start).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6
	return m, json.Unmarshal(text, &m)
}

func output(command ...string) ([]byte, *os.ProcessState, error) {
	var messages bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	// These settings would hold the peer's BLAS to an older processor's kernels.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	cmd.Stderr = &messages
	text, err := cmd.Output()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &messages)
	}
	return text, cmd.ProcessState, nil
}
