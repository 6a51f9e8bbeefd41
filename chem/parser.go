// Package chem reads molecules from SMILES and MOL blocks, and turns them into
// rows of codes. It accepts, rejects and perceives them as RDKit 2026.09 does;
// docs/molecule-features.md has the rules and the measured agreement.
package chem

// Parser reads one molecule at a time. Its zero value is ready to use, and once
// its buffers have grown it allocates only for errors. Each goroutine needs its own.
type Parser struct {
	molecule Molecule
	work     workspace
	smiles   smilesReader
	mol      molReader
	drawing  drawing
}

// workspace holds the buffers of every step, and the molecules derived from the one read.
type workspace struct {
	budget      budget
	rings       ringFinder
	matching    matching
	aromaticity aromaticity
	priorities  priorities
	ringStereo  ringStereo
	colouring   colouring

	conjugators     []conjugator
	keep            []bool
	renumbered      []int32
	queue, counts   []int32
	plain, scaffold Molecule
}

// SMILES reads a SMILES string, which a CXSMILES block and a name may follow.
// The molecule is valid until the parser's next call.
func (p *Parser) SMILES(text []byte) (*Molecule, error) {
	if err := p.smiles.read(p.start(), &p.drawing, text); err != nil {
		return nil, err
	}
	return p.finish()
}

// MolBlock reads a V2000 or V3000 block, from its title to "M  END".
// The molecule is valid until the parser's next call.
func (p *Parser) MolBlock(text []byte) (*Molecule, error) {
	if err := p.mol.read(p.start(), &p.drawing, text); err != nil {
		return nil, err
	}
	return p.finish()
}

func (p *Parser) start() *Molecule {
	m := &p.molecule
	m.atoms, m.bonds, m.work = m.atoms[:0], m.bonds[:0], &p.work
	p.work.budget = MaxWork
	return m
}

func (p *Parser) finish() (*Molecule, error) {
	m := &p.molecule
	m.removeHydrogens()
	err := m.sanitise()
	if p.work.budget.spent() {
		err = errTooMuchWork // whatever else was found came from unfinished steps
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// sanitise checks the molecule as drawn, and works out all that the drawing implies.
func (m *Molecule) sanitise() error {
	m.separateCharges()
	m.makeMetalBondsDative()
	if err := m.assignValences(); err != nil {
		return err
	}
	m.findRings()
	if err := m.kekulise(); err != nil {
		return err
	}
	m.assignRadicals()
	m.countPiElectrons()
	m.findAromaticRings()
	m.findConjugation()
	m.assignHybridisation()
	m.perceiveStereo()
	m.findShiftingBonds()
	m.derivePlain()
	return nil
}
