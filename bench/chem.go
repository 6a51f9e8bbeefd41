//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/chem"
)

//go:embed chem_peer.py
var chemPeer string

type chemCommand struct {
	Files []string `arg:"" type:"existingfile" help:"Lists of SMILES, or CSV files with a smiles column; gzipped or not."`
	python
	Molecules int `default:"3000" help:"So many are taken from each file, evenly spread."`
	Rounds    int `default:"2" help:"The two sides take turns so many times, and the fastest turn of each counts."`
}

func (c *chemCommand) Run() error {
	if err := c.find(); err != nil {
		return err
	}
	table := newTable()
	table.line("molecules/s on one thread\nfile\tRDKit\togb\tratio\tdefault\tratio\twith both keys")
	for _, path := range c.Files {
		smiles, err := sampleSMILES(path, c.Molecules)
		if err != nil {
			return err
		}
		var peer, ogb, standard, keyed float64
		for range c.Rounds {
			rate, err := c.peerRate(smiles)
			if err != nil {
				return err
			}
			peer = max(peer, rate)
			ogb = max(ogb, featurisingRate(smiles, chem.OGB, false))
			standard = max(standard, featurisingRate(smiles, chem.Default, false))
			keyed = max(keyed, featurisingRate(smiles, chem.Default, true))
		}
		table.line("%s\t%.0f\t%.0f\t%.1fx\t%.0f\t%.1fx\t%.0f", filepath.Base(path), peer, ogb, ogb/peer, standard, standard/peer, keyed)
	}
	return table.Flush()
}

func (c *chemCommand) peerRate(smiles [][]byte) (float64, error) {
	dir, err := os.MkdirTemp("", "graphfold-bench")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	list := filepath.Join(dir, "molecules.smi")
	if err := os.WriteFile(list, bytes.Join(smiles, []byte("\n")), 0o600); err != nil {
		return 0, err
	}
	peer, err := measure([]string{c.Python, "-c", chemPeer, list})
	return peer.GraphsPerSecond, err
}

func featurisingRate(smiles [][]byte, features *chem.Featuriser, withKeys bool) float64 {
	var parser chem.Parser
	var graph chem.Graph
	const passes = 21 // a turn then lasts about as long as the peer's
	return float64(len(smiles)) / median(passes, func() {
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
	}).Seconds()
}

func sampleSMILES(path string, most int) (smiles [][]byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s has too few molecules", path)
	}
	column := slices.Index(rows[0], "smiles")
	if column >= 0 {
		rows = rows[1:]
	}
	most = min(most, len(rows))
	for i := range most {
		smiles = append(smiles, []byte(rows[i*len(rows)/most][max(column, 0)]))
	}
	return smiles, nil
}
