package main

import (
	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/molecules"
)

// layoutFlags say where a table has its molecules.
type layoutFlags struct {
	SMILES string `name:"smiles" group:"Molecules" placeholder:"COL" help:"The column of SMILES (default: found by its name or its cells)."`
	Sheet  string `group:"Molecules" placeholder:"NAME" help:"The sheet of a workbook (default: the first)."`
}

func (f layoutFlags) layout() molecules.Layout {
	return molecules.Layout{SMILES: f.SMILES, Sheet: f.Sheet}
}

// moleculeFlags are shared by the commands that read molecules with no model.
type moleculeFlags struct {
	layoutFlags
	Features *string `group:"Molecules" enum:"default,ogb" placeholder:"NAME" help:"default, the same for every spelling of a molecule, or ogb for OGB's columns."`
}

func (f moleculeFlags) applyToMolecules(s *graphfold.Settings) {
	if f.layoutFlags != (layoutFlags{}) {
		s.Layout = f.layout()
	}
	override(&s.Featuriser, f.Features)
}

type strictFlag struct {
	Strict bool `group:"Molecules" help:"Stop at a row that cannot be read, and do not pass over it."`
}
