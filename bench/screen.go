//go:build linux

package main

import (
	"errors"
	"math"
	"slices"
	"strings"
)

type screenCommand struct {
	Library  string `arg:"" type:"existingfile" help:"A list of SMILES, or a CSV file with a smiles column; gzipped or not."`
	Peer     string `type:"existingfile" xor:"rival" help:"pyg_graphs.py, to set OGB's 5 x 256 GIN beside PyG's."`
	Chemprop string `type:"existingfile" xor:"rival" help:"The program chemprop, to set the default models side by side."`
	Rounds   int    `default:"1" help:"The two sides take turns so many times, and the fastest turn of each counts."`
	programs
}

func (c *screenCommand) Run(dir scratch) error {
	if c.Peer == "" && c.Chemprop == "" {
		return errors.New("give --peer or --chemprop")
	}
	if err := c.prepare(dir); err != nil {
		return err
	}
	smiles, err := sampleSMILES(c.Library, math.MaxInt32)
	if err != nil {
		return err
	}
	row := func(i int) string { return smiles[i] }
	if err := errors.Join(writeSMILES(dir.path("few.csv"), min(len(smiles), 100), row), writeSMILES(dir.path("all.csv"), len(smiles), row)); err != nil {
		return err
	}

	train := []string{c.Program, "train", dir.path("few.csv"), "--epochs", "1", "-o", dir.path("model")}
	setup := []string{c.Chemprop, "train", "-i", dir.path("few.csv"), "-t", "classification", "--epochs", "3", "--accelerator", "cpu", "-o", dir.path("chemprop")}
	rival := []string{c.Chemprop, "predict", "-i", dir.path("all.csv"), "--model-paths", dir.path("chemprop/model_0/best.pt"), "--accelerator", "cpu", "-o", dir.path("theirs.csv")}
	timeRival := wholeRun(len(smiles))
	if c.Peer != "" {
		train = slices.Concat(train, strings.Fields("--preset ogb --width 256 --features ogb"))
		setup = []string{c.Program, "featurize", dir.path("all.csv"), "--features", "ogb", "-o", dir.path("folder")}
		rival, timeRival = []string{c.Python, c.Peer, "predict", dir.path("folder")}, measure
	}
	for _, command := range [][]string{train, setup} {
		if _, _, err := output(command...); err != nil {
			return err
		}
	}
	var ours, theirs measured
	for range c.Rounds {
		a, ourErr := wholeRun(len(smiles))([]string{c.Program, "predict", dir.path("model"), c.Library, "-o", dir.path("ours.csv")})
		b, theirErr := timeRival(rival)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		ours, theirs = fastest(ours, a), fastest(theirs, b)
	}
	table := newTable()
	table.line("%d molecules\tgraphfold\tpeer\tratio", len(smiles))
	table.line("molecules/s\t%.0f\t%.0f\t%.1fx", ours.GraphsPerSecond, theirs.GraphsPerSecond, ours.GraphsPerSecond/theirs.GraphsPerSecond)
	table.line("peak RSS, MB\t%.0f\t%.0f", ours.peakMB, theirs.peakMB)
	return table.Flush()
}

// wholeRun times a program from its start to its exit.
func wholeRun(molecules int) func([]string) (measured, error) {
	return func(command []string) (measured, error) {
		m, _, err := watch(command)
		m.GraphsPerSecond = float64(molecules) / m.seconds
		return m, err
	}
}

func fastest(a, b measured) measured {
	if b.GraphsPerSecond > a.GraphsPerSecond {
		return b
	}
	return a
}
