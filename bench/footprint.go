//go:build linux

package main

import (
	"fmt"
	"math"
	"os"

	"github.com/graphfold/graphfold/internal/moltest"
)

type footprintCommand struct {
	Library  string `arg:"" type:"existingfile" help:"The molecules to train on: a list of SMILES, or a CSV file with a smiles column."`
	Screened []int  `default:"1000000,10000000" help:"How many distinct chains of C, N and O the default model scores."`
	Trained  []int  `default:"100000,500000" help:"How many molecules a small network trains on, for one epoch."`
	ourProgram
}

func (c *footprintCommand) Run(dir scratch) error {
	if err := c.prepare(dir); err != nil {
		return err
	}
	data, model := dir.path("data.csv"), dir.path("model")
	peakMB := func(rows int, smiles func(int) string, args ...string) (float64, error) {
		if err := writeSMILES(data, rows, smiles); err != nil {
			return 0, err
		}
		m, _, err := watch(append([]string{c.Program}, args...))
		return m.peakMB, err
	}
	if _, err := peakMB(100, moltest.Chain, "train", data, "--epochs", "1", "-o", model); err != nil {
		return err
	}
	for _, rows := range c.Screened {
		peak, err := peakMB(rows, moltest.Chain, "predict", model, data, "-o", os.DevNull)
		if err != nil {
			return err
		}
		fmt.Printf("predict, %d molecules: %.0f MB\n", rows, peak)
	}

	library, err := sampleSMILES(c.Library, math.MaxInt32)
	if err != nil {
		return err
	}
	// Each pass through the library has another isotope of sodium beside it, so that no molecule repeats.
	salt := func(row int) string { return fmt.Sprintf("%s.[%dNa+]", library[row%len(library)], 1+row/len(library)) }
	var last float64
	for i, rows := range c.Trained {
		peak, err := peakMB(rows, salt, "train", data, "--layers", "1", "--width", "16", "--epochs", "1", "-o", model)
		if err != nil {
			return err
		}
		if fmt.Printf("train, %d molecules: %.0f MB\n", rows, peak); i > 0 {
			fmt.Printf("  %.0f bytes for each further molecule\n", 1e6*(peak-last)/float64(rows-c.Trained[i-1]))
		}
		last = peak
	}
	return nil
}
