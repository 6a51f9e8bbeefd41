package chem_test

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/chem"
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

// molBlocks splits an SD file.
func molBlocks(t *testing.T, name string) (blocks []string) {
	t.Helper()
	for reader := chem.NewSDFReader(bytes.NewReader(readData(t, name))); ; {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return blocks
		}
		check(t, err)
		blocks = append(blocks, string(record.MolBlock))
	}
}

func TestSDFilesAgreeWithRDKit(t *testing.T) {
	var blocks []string
	for _, name := range []string{
		"CHEMBL501674.mol", "cdk2.sdf", "chebi_15469.v3k.mol", "github88.v3k.sdf", "pubchem.200.sdf", "solubility.test.sdf", "solubility.train.sdf.gz",
	} {
		blocks = append(blocks, molBlocks(t, "sdf/"+name)...)
	}
	compareFeatures(t, askRDKit(t, "molblock", blocks), 0)
}

func TestWrittenMolBlocksAgreeWithRDKit(t *testing.T) {
	all := slices.Concat(readSMILES(t, "published/BBBP.csv"), readSMILES(t, "published/tox21.csv"), sample(readSMILES(t, "libraries/pubchem100k.smi.gz"), 2000))
	for spelling, usual := range map[string]int{"hydrogens": 1000, "v2000": 1000, "v3000": 500, "3d": 150} {
		t.Run(spelling, func(t *testing.T) { compareFeatures(t, askRDKit(t, spelling, sample(all, usual)), 0.001) })
	}
}
