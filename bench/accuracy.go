//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

type accuracyCommand struct {
	Tables   []string `arg:"" type:"existingfile" help:"CSV files with SMILES first, then the targets, and last a split of train, valid and test."`
	Chemprop string   `type:"existingfile" help:"The program chemprop, to train its default model on each too."`
	Seeds    uint64   `default:"3" help:"Runs of each, with the seeds from 0."`
	ourProgram
}

// fit is a run of training, from the program's start to its exit.
type fit struct {
	Task    model.Kind
	Metric  metric.Name
	Test    model.Number
	seconds float64
}

func (c *accuracyCommand) Run(dir scratch) error {
	if err := c.prepare(dir); err != nil {
		return err
	}
	table := newTable()
	table.line("table\tmetric\ttest\tleast seconds\tChemprop's test\tleast seconds\tratio")
	for _, path := range c.Tables {
		var ours, theirs []fit
		for seed := range c.Seeds {
			our, err := c.train(path, dir, seed)
			if err != nil {
				return err
			}
			if ours = append(ours, our); c.Chemprop == "" {
				continue
			}
			their, err := trainChemprop(c.Chemprop, path, dir, seed, our)
			if err != nil {
				return err
			}
			theirs = append(theirs, their)
		}
		scores, seconds := summarise(ours)
		line := fmt.Sprintf("%s\t%s\t%s\t%.2f", filepath.Base(path), ours[0].Metric, scores, seconds)
		if theirs != nil {
			theirScores, theirSeconds := summarise(theirs)
			line += fmt.Sprintf("\t%s\t%.1f\t%.1fx", theirScores, theirSeconds, theirSeconds/seconds)
		}
		table.line("%s\t", line)
	}
	return table.Flush()
}

// Validate is called by kong.
func (c *accuracyCommand) Validate() error {
	if c.Seeds == 0 {
		return errors.New("--seeds must be at least 1")
	}
	return nil
}

func (c *accuracyCommand) train(path string, dir scratch, seed uint64) (f fit, err error) {
	m, err := readOutput(&f, c.Program, "train", path, "-o", dir.path("model"), "--seed", fmt.Sprint(seed), "--json")
	f.seconds = m.seconds
	return f, err
}

func summarise(fits []fit) (scores string, leastSeconds float64) {
	leastSeconds = math.Inf(1)
	for _, f := range fits {
		leastSeconds = min(leastSeconds, f.seconds)
	}
	return spread(fits, 3, func(f fit) float64 { return float64(f.Test) }), leastSeconds
}
