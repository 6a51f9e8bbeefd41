//go:build linux

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/graphfold/graphfold/internal/loadtest"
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

// readOutput runs a program that prints JSON.
func readOutput(into any, command ...string) (measured, error) {
	m, text, err := watch(command)
	return m, cmp.Or(err, json.Unmarshal(text, into))
}

func measure(command []string) (m measured, err error) {
	seen, err := readOutput(&m, command...)
	m.seconds, m.peakMB = seen.seconds, seen.peakMB
	return m, err
}

// watch runs a program, and measures only its time and memory.
func watch(command []string) (m measured, text []byte, err error) {
	start := time.Now()
	text, state, err := output(command...)
	if err != nil {
		return m, nil, err
	}
	m.seconds, m.peakMB = time.Since(start).Seconds(), peakMB(state)
	return m, text, nil
}

func newProcess(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	// These settings would hold the peer's BLAS to an older processor's kernels.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	return cmd
}

func output(command ...string) ([]byte, *os.ProcessState, error) {
	var messages bytes.Buffer
	cmd := newProcess(command...)
	cmd.Stderr = &messages
	text, err := cmd.Output()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &messages)
	}
	return text, cmd.ProcessState, nil
}

func outputLine(command ...string) (string, error) {
	text, _, err := output(command...)
	return strings.TrimSpace(string(text)), err
}

func peakMB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// residentMB returns a line of a process's status, such as VmRSS or its peak, VmHWM.
func residentMB(p *loadtest.Process, key string) (kB float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, line, _ := strings.Cut(string(status), key+":")
	_, _ = fmt.Sscan(line, &kB)
	return kB * 1024 / 1e6
}
