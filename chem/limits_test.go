package chem_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/chem"
)

const fullerene = "c12c3c4c5c1c1c6c7c2c2c8c3c3c9c4c4c%10c5c5c1c1c6c6c%11c7c2c2c7c8c3c3c8c9c4c4c9c%10c5c5c1c1c6c6c%11c2c2c7c3c3c8c4c4c9c5c1c1c6c2c3c41"

// network writes atoms with a ring number for each bond; joined says which pairs have one.
func network(symbol string, atoms int, joined func(low, high int) bool) string {
	parts, number := slices.Repeat([]string{symbol}, atoms), 0
	for high := range atoms {
		for low := range high {
			if joined(low, high) {
				number++
				parts[low] += fmt.Sprintf("%%(%d)", number)
				parts[high] += fmt.Sprintf("%%(%d)", number)
			}
		}
	}
	return strings.Join(parts, ".")
}

// honeycomb is a sheet of hexagons, with an even side so that it has a Kekulé structure.
func honeycomb(symbol string, side int) string {
	return network(symbol, side*side, func(low, high int) bool {
		return high == low+1 && high%side != 0 || high == low+side && (low/side+low%side)%2 == 0
	})
}

func ring(unit string, repeats int) string { return "C9" + strings.Repeat(unit, repeats) + "C9" }

var largeMolecules = map[string]struct {
	smiles               string
	atoms, aromaticAtoms int
}{
	"longest chain":    {strings.Repeat("C", chem.MaxAtoms), chem.MaxAtoms, 0},
	"largest ring":     {ring("C", chem.MaxAtoms-2), chem.MaxAtoms, 0},
	"largest annulene": {"c1" + strings.Repeat("c", 4092) + "c1", 4094, 4094},
	"deepest nesting":  {strings.Repeat("C(", chem.MaxNesting) + "C" + strings.Repeat(")", chem.MaxNesting), chem.MaxNesting + 1, 0},
	"fullerene":        {fullerene, 60, 60},
	"methanofullerene": {strings.Replace(fullerene, "c12c3", "C12(C%99)C%993", 1), 61, 58},
	"saturated sheet":  {honeycomb("C", 50), 2500, 0},
	"polyphenylene":    {strings.Repeat("c1ccc(cc1)", 600), 3600, 3600},
	"protein":          {strings.Repeat("N[C@@H](Cc1ccccc1)C(=O)N[C@@H](C)C(=O)", 100) + "O", 1601, 600},
	"cyclodextrin":     {"O9" + strings.Repeat("C1C(O)C(O)C(C(CO)O1)O", 11) + "C1C(O)C(O)C9C(CO)O1", 132, 0},
}

var refusedMolecules = map[string]struct {
	smiles string
	limit  int
}{
	"atoms":      {strings.Repeat("C", chem.MaxAtoms+1), chem.MaxAtoms},
	"bytes":      {"C " + strings.Repeat("x", chem.MaxSMILESBytes), chem.MaxSMILESBytes},
	"nesting":    {strings.Repeat("C(", chem.MaxNesting+1), chem.MaxNesting},
	"neighbours": {"[U]" + strings.Repeat("(C)", chem.MaxNeighbours+1), chem.MaxNeighbours},
	"bonds":      {strings.Repeat("C1", 10) + strings.Repeat("1", 2*chem.MaxBonds), chem.MaxBonds},
	"MOL atoms":  {"\n\n\n  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB\nM  V30 COUNTS 999999999 0\n", chem.MaxAtoms},
	"MOL bytes":  {"\n" + methane + strings.Repeat(" ", chem.MaxRecordBytes), chem.MaxRecordBytes},

	"2^40 equally short rings": {ring("C1CCC(CC1)", 40), chem.MaxWork},
	"tangle":                   {network("*", 2000, func(low, high int) bool { return high == low+1 || high == low*7%2000 || high == low*31%2000 }), chem.MaxWork},
	"centre between long arms": {strings.Repeat("C", 2000) + "[C@H](F)" + strings.Repeat("C", 2000), chem.MaxWork},
}

func TestLargeMoleculesAreRead(t *testing.T) {
	var p chem.Parser
	for name, want := range largeMolecules {
		t.Run(name, func(t *testing.T) {
			o := readFully(t, p.SMILES, []byte(want.smiles))
			aromatic := 0
			for row := range slices.Chunk(o.graphs[1].AtomCodes, 9) {
				aromatic += int(row[7])
			}
			if o.graphs[1].Atoms != want.atoms || aromatic != want.aromaticAtoms {
				t.Errorf("%d atoms, %d aromatic; want %d, %d. %s", o.graphs[1].Atoms, aromatic, want.atoms, want.aromaticAtoms, o.err)
			}
		})
	}
}

func TestLimitsAreNamed(t *testing.T) {
	for name, c := range refusedMolecules {
		t.Run(name, func(t *testing.T) { requireError(t, c.smiles, fmt.Sprintf("limit of %d", c.limit)) })
	}
}
