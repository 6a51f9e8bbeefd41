package chem

import "fmt"

// Input beyond these limits is refused, so that no one molecule stalls a screen or swells its memory.
const (
	MaxAtoms       = 4096    // written hydrogens included
	MaxBonds       = 8192    // likewise
	MaxNeighbours  = 64      // of one atom
	MaxNesting     = 1024    // branches open at once in a SMILES
	MaxSMILESBytes = 1 << 17 // with its CXSMILES block and name
	MaxRecordBytes = 1 << 22 // a MOL block, or an SDF record with its data
	// MaxWork bounds the steps spent on rings, Kekulé structures, aromaticity and stereochemistry.
	MaxWork = 20_000_000
)

var (
	errTooManyAtoms  = fmt.Errorf("more than the limit of %d atoms", MaxAtoms)
	errTooManyBonds  = fmt.Errorf("more than the limit of %d bonds", MaxBonds)
	errTooDeep       = fmt.Errorf("branches are nested deeper than the limit of %d", MaxNesting)
	errSMILESTooLong = fmt.Errorf("the SMILES is longer than the limit of %d bytes", MaxSMILESBytes)
	errTooMuchWork   = fmt.Errorf("the rings or stereocentres need more than the limit of %d steps", MaxWork)
)

// budget is the steps that are left. A search that finds it spent stops early.
type budget int

// storageCost is the steps charged for each word that a search keeps, which bounds its memory.
const storageCost = 16

// spend reports whether the steps were affordable.
func (b *budget) spend(steps int) bool {
	*b -= budget(steps)
	return *b >= 0
}

func (b *budget) spent() bool { return *b < 0 }
