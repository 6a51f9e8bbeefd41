package chem_test

import (
	"path"
	"testing"
)

var libraries = []string{
	"published/BBBP.csv", "published/Lipophilicity.csv", "published/SAMPL.csv", "published/delaney-processed.csv",
	"published/hiv.csv", "published/muv.csv.gz", "published/tox21.csv", "published/toxcast.csv.gz", "split/bace.csv",
	"libraries/enamine50k.csv.gz", "libraries/pubchem100k.smi.gz", "smiles-tests/1-benchmarks/chembl.smi.gz",
	"smiles-tests/2-aromaticsmiles/chembl/openbabel_dev4Aug17.smi.gz", "smiles-tests/2-aromaticsmiles/chembl/rdkit_2017.03.3.smi.gz",
}

func TestLibrariesAgreeWithRDKit(t *testing.T) {
	for _, library := range libraries {
		for _, spelling := range []string{"written", "reordered", "kekule"} {
			t.Run(path.Base(library)+"/"+spelling, func(t *testing.T) {
				compareFeatures(t, askRDKit(t, spelling, sample(readSMILES(t, library), 1000)), 0.001)
			})
		}
	}
}
