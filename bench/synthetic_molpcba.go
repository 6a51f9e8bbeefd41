//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/graphfold/graphfold/chem"
)

// substituents go before a SMILES, and so bond to its first atom.
var substituents = strings.Fields(`C CC CC(C) CO CCO CN CN(C) N O F Cl Br N#C FC(F)(F) CC(=O) CC(=O)N COC(=O) NC(=O) CS(=O)(=O)
	C1CC1 C1CCCCC1 C1COCCN1 C1CCCN1 c1ccccc1 Fc1ccc(cc1) COc1ccc(cc1) c1ccncc1 c1ccsc1 c1ccoc1 c1ccccc1C c1ccccc1NC(=O)`)

// molpcba writes molecules of the libraries, each with a substituent, and random labels.
// Its mapping/mol.csv.gz holds the same as a table.
func (c *syntheticCommand) molpcba() error {
	var library []string
	for _, path := range c.From {
		smiles, err := sampleSMILES(path, math.MaxInt32)
		if err != nil {
			return err
		}
		library = append(library, smiles...)
	}
	if len(library) < 1000 {
		return errors.New("give --from FILE, with at least a thousand SMILES to grow molecules from")
	}
	const tasks, missing, positive = 128, 0.39, 0.014
	graphs, atomWidth, bondWidth := c.scaled(437_929), len(chem.OGB.AtomSizes()), len(chem.OGB.BondSizes())
	return c.writeItems(graphs, 5000, func(to texts, g int, rng *rand.Rand) {
		smiles, m := grow(library, rng)
		writeInts(to.file("raw/num-node-list"), m.Atoms)
		writeInts(to.file("raw/num-edge-list"), m.Bonds)
		writeRows(to.file("raw/node-feat"), m.AtomCodes, atomWidth)
		writeRows(to.file("raw/edge-feat"), m.BondCodes, bondWidth)
		writeRows(to.file("raw/edge"), m.Ends, 2)
		writeSplit(to, "scaffold", g, graphs, [3]int{350_343, 43_793, 43_793})

		var labels []byte
		for task := range tasks {
			if x := rng.Float64(); x < positive*(1-missing) {
				labels = append(labels, '1')
			} else if x < 1-missing {
				labels = append(labels, '0')
			}
			if labels = append(labels, ','); g == 0 {
				fmt.Fprintf(to.file("mapping/mol"), "PCBA-%d,", task)
			}
		}
		if g == 0 {
			fmt.Fprintln(to.file("mapping/mol"), "smiles,mol_id")
		}
		fmt.Fprintf(to.file("raw/graph-label"), "%s\n", labels[:len(labels)-1])
		fmt.Fprintf(to.file("mapping/mol"), "%s%s,CID%d\n", labels, smiles, g)
	})
}

// grow returns the nearest of a few tries to a size that is drawn around molpcba's mean.
func grow(library []string, rng *rand.Rand) (smiles []byte, g chem.Graph) {
	var parser chem.Parser
	wanted, miss := 26+6*rng.NormFloat64(), math.Inf(1)
	for tries := 0; miss > 2+float64(tries)/4; tries++ {
		try := []byte(substituents[rng.IntN(len(substituents))] + library[rng.IntN(len(library))])
		if m, err := parser.SMILES(try); err == nil && math.Abs(float64(m.Atoms())-wanted) < miss {
			smiles, miss = try, math.Abs(float64(m.Atoms())-wanted)
			chem.OGB.Featurise(&g, m)
		}
	}
	return smiles, g
}
