//go:build linux

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/graphfold/graphfold/chem"
)

type chemCommand struct {
	Files []string `arg:"" type:"existingfile" help:"Lists of SMILES, or CSV files with a smiles column; gzipped or not."`
	python
	Molecules int `default:"3000" help:"So many are taken from each file, evenly spread."`
	Rounds    int `default:"2" help:"The two sides take turns so many times, and the fastest turn of each counts."`
}

func (c *chemCommand) Run(dir scratch) error {
	if err := c.find(); err != nil {
		return err
	}
	table := newTable()
	table.line("molecules/s on one thread\nfile\tRDKit\togb\tratio\tdefault\tratio\twith both keys")
	for _, path := range c.Files {
		sample, err := sampleSMILES(path, c.Molecules)
		if err != nil {
			return err
		}
		list := []byte(strings.Join(sample, "\n"))
		if err := os.WriteFile(dir.path("molecules.smi"), list, 0o600); err != nil {
			return err
		}
		smiles := bytes.Split(list, []byte("\n"))
		var peer, ogb, standard, keyed float64
		for range c.Rounds {
			m, err := measure([]string{c.Python, dir.path("chem_peer.py"), dir.path("molecules.smi")})
			if err != nil {
				return err
			}
			peer = max(peer, m.GraphsPerSecond)
			ogb = max(ogb, featurisingRate(smiles, chem.OGB, false))
			standard = max(standard, featurisingRate(smiles, chem.Default, false))
			keyed = max(keyed, featurisingRate(smiles, chem.Default, true))
		}
		table.line("%s\t%.0f\t%.0f\t%.1fx\t%.0f\t%.1fx\t%.0f", filepath.Base(path), peer, ogb, ogb/peer, standard, standard/peer, keyed)
	}
	return table.Flush()
}

func featurisingRate(smiles [][]byte, features *chem.Featuriser, withKeys bool) float64 {
	var parser chem.Parser
	var graph chem.Graph
	const passes = 21 // a turn then lasts about as long as the peer's
	return float64(len(smiles)) / median(times(passes, func() {
		for _, text := range smiles {
			molecule, err := parser.SMILES(text)
			if err != nil {
				continue
			}
			if features.Featurise(&graph, molecule); withKeys {
				molecule.Key()
				molecule.ScaffoldKey()
			}
		}
	}))
}
