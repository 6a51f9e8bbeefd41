package chem_test

import (
	"path"
	"testing"

	"github.com/graphfold/graphfold/chem"
)

func BenchmarkSMILES(b *testing.B) {
	for _, library := range []string{"libraries/enamine50k.csv.gz", "libraries/pubchem100k.smi.gz", "published/hiv.csv", "published/BBBP.csv"} {
		b.Run(path.Base(library), func(b *testing.B) {
			var texts [][]byte
			for _, smiles := range readSMILES(b, library) {
				texts = append(texts, []byte(smiles))
			}
			var p chem.Parser
			var g chem.Graph
			for i := 0; b.Loop(); i++ {
				if m, err := p.SMILES(texts[i%len(texts)]); err == nil {
					chem.Default.Featurise(&g, m)
				}
			}
		})
	}
}
