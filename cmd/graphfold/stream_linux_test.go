package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/moltest"
)

func peakBytes(cmd *exec.Cmd) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	return number(`VmHWM:\s+(\d+)`, string(status)) << 10
}

// trainOnChains returns the model, and the peak at the end of its first epoch.
func trainOnChains(t *testing.T, rows int) (model string, peak int) {
	if testing.Short() {
		t.Skip("the race detector takes memory of its own")
	}
	data := moltest.Table(t, "smiles,y", rows, func(i int) string { return fmt.Sprintf("%s,%d.5", moltest.Chain(200_000+i), i%7) })
	model = filepath.Join(t.TempDir(), "m")
	cmd := exec.Command("graphfold", append(strings.Fields("train --layers 1 --width 16 --batch 512 --epochs 2 --threads 2 -o"), model, data)...)
	notes, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("graphfold did not start")
	}
	for lines := bufio.NewScanner(notes); lines.Scan(); {
		peak = max(peak, peakBytes(cmd))
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	return model, peak
}

func TestTrainingTakesUnderAKilobyteForEachMolecule(t *testing.T) {
	_, few := trainOnChains(t, 10_000)
	_, many := trainOnChains(t, 100_000)
	if each := (many - few) / 90_000; each < 100 || each > 1000 {
		t.Errorf("a molecule takes %d bytes", each)
	}
}

func TestAScreenStreamsInFlatMemory(t *testing.T) {
	model, _ := trainOnChains(t, 100)
	cmd := exec.Command("graphfold", "predict", model, "-", "--threads", "2")
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		t.Fatal("graphfold did not start")
	}
	// The input ends only after a million rows have come out, so a screen that waits for its end would hang.
	const early, late, beyond = 100_000, 1_000_000, 10_000
	go func() {
		w := bufio.NewWriter(input)
		for i := range late + beyond {
			fmt.Fprintln(w, moltest.Chain(i))
		}
		_ = w.Flush()
	}()
	var peaks []int
	rows := -1
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if rows++; rows == early || rows == late {
			peaks = append(peaks, peakBytes(cmd))
		}
		if rows == late {
			input.Close()
		}
	}
	if err := cmd.Wait(); err != nil || len(peaks) != 2 || peaks[1] > peaks[0]+peaks[0]/3 {
		t.Errorf("the peaks after %d and %d of %d rows were %v (%v)", early, late, rows, peaks, err)
	}
}
