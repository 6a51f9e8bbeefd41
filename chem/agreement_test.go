package chem_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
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
		t.Run(path.Base(library), func(t *testing.T) {
			if testing.Short() && !strings.Contains(library, "pubchem") {
				t.Skip("one library is enough for -short")
			}
			smiles := sample(readSMILES(t, library), 800)
			written := askRDKit(t, "written", smiles)
			compareFeatures(t, "written", written, 0.001)
			compareGroups(t, "keys", written, 0.002, byKey)
			compareGroups(t, "scaffolds", written, 0.005, func(m *chem.Molecule, a *answer) (chem.Key, *string) {
				key, hasRing := m.ScaffoldKey()
				if a.Scaffold != nil && hasRing != (*a.Scaffold != "") {
					t.Errorf("%s: hasRing is %v", a.Text, hasRing)
				}
				return key, a.Scaffold
			})
			for _, spelling := range []string{"reordered", "kekule"} {
				respelt := askRDKit(t, spelling, smiles)
				compareFeatures(t, spelling, respelt, 0.001)
				compareSpellings(t, spelling, written, respelt, 0.001)
			}
		})
	}
}

func byKey(m *chem.Molecule, a *answer) (chem.Key, *string) { return m.Key(), a.Canonical }

// compareGroups counts the molecules that one side puts with an earlier molecule, and the other does not.
func compareGroups(t *testing.T, what string, answers []answer, share float64, groups func(*chem.Molecule, *answer) (chem.Key, *string)) {
	t.Helper()
	var p chem.Parser
	found, ours, theirs := tally{t: t}, map[chem.Key]*answer{}, map[string]*answer{}
	for i := range answers {
		a := &answers[i]
		m, err := parse(&p, a.Text)
		if err != nil {
			continue
		}
		key, name := groups(m, a)
		if name == nil {
			continue
		}
		ours[key], theirs[*name] = cmp.Or(ours[key], a), cmp.Or(theirs[*name], a)
		difference := ""
		if ours[key] != theirs[*name] {
			difference = fmt.Sprintf("goes with %s, but for RDKit with %s", ours[key].Text, theirs[*name].Text)
		}
		found.add(difference, a.Text)
	}
	found.requireAtMost(share, what)
}

// compareSpellings leaves out a new spelling that RDKit itself reads as another molecule, as when a drawing adds a geometry.
func compareSpellings(t *testing.T, what string, written, respelt []answer, share float64) {
	t.Helper()
	var p chem.Parser
	found := tally{t: t}
	identity := func(text string) (parts [3]any) {
		if m, err := parse(&p, text); err == nil {
			parts[0], parts[1] = graphPrint(m), m.Key()
			parts[2], _ = m.ScaffoldKey()
		}
		return parts
	}
	for i := range written {
		if a, b := &written[i], &respelt[i]; a.Canonical != nil && b.Canonical != nil && *a.Canonical == *b.Canonical {
			difference := ""
			if x, y := identity(a.Text), identity(b.Text); x != y {
				difference = fmt.Sprintf("graph %v, key %v, scaffold %v for %s", x[0] == y[0], x[1] == y[1], x[2] == y[2], a.Text)
			}
			found.add(difference, b.Text)
		}
	}
	found.requireAtMost(share, "default features and keys, "+what)
}

func TestSMILESTestsAgreeWithRDKit(t *testing.T) {
	var all []string
	for _, name := range []string{
		"2-aromaticsmiles/cornercases/cornercases", "2-aromaticsmiles/valencemodel/explicitvalence", "2-aromaticsmiles/valencemodel/smilesvalence",
		"4-stereosmiles/cistrans", "4-stereosmiles/cistrans_nitrogen", "4-stereosmiles/tetrahedral", "4-stereosmiles/tetrahedral_distantbcdigit",
	} {
		all = append(all, readSMILES(t, "smiles-tests/"+name+".smi")...)
	}
	answers := askRDKit(t, "written", all)
	compareFeatures(t, "written", answers, 0)
	compareGroups(t, "keys", answers, 0, byKey)
}

func TestSDFilesAgreeWithRDKit(t *testing.T) {
	var blocks []string
	for name, want := range map[string]int{
		"CHEMBL501674.mol": 1, "cdk2.sdf": 47, "chebi_15469.v3k.mol": 1, "github88.v3k.sdf": 1,
		"pubchem.200.sdf": 200, "solubility.test.sdf": 257, "solubility.train.sdf.gz": 1025,
	} {
		found := molBlocks(t, readData(t, "sdf/"+name))
		if blocks = append(blocks, found...); len(found) != want {
			t.Errorf("%s has %d records, want %d", name, len(found), want)
		}
	}
	slices.Sort(blocks)
	compareFeatures(t, "written", askRDKit(t, "molblock", blocks), 0)
}

// varied has natural products, salts, metal complexes and rare ring systems.
func varied(t *testing.T) []string {
	t.Helper()
	return slices.Concat(readSMILES(t, "published/BBBP.csv"), readSMILES(t, "published/tox21.csv"), readSMILES(t, "published/hiv.csv")[:3000],
		readSMILES(t, "libraries/pubchem100k.smi.gz")[:3000])
}

func TestOtherSpellingsAgreeWithRDKit(t *testing.T) {
	all := varied(t)
	for spelling, usual := range map[string]int{"hydrogens": 1000, "v2000": 1000, "v3000": 500, "3d": 150} {
		t.Run(spelling, func(t *testing.T) {
			smiles := sample(all, usual)
			respelt := askRDKit(t, spelling, smiles)
			compareFeatures(t, spelling, respelt, 0.002)
			compareSpellings(t, spelling, askRDKit(t, "written", smiles), respelt, 0.002)
		})
	}
}

// Ring systems with every centre marked have the symmetries that libraries seldom show.
func TestStereoisomersAgreeWithRDKit(t *testing.T) {
	systems := sample(readSMILES(t, "smiles-tests/1-benchmarks/chembl.smi.gz"), 500)
	isomers := askRDKit(t, "stereoisomer", slices.Repeat(systems, 4))
	compareFeatures(t, "written", isomers, 0.001)
	// RDKit tells apart cages that differ by a bridgehead turned inwards, which cannot exist.
	compareGroups(t, "keys", isomers, 0.02, byKey)
	var smiles []string
	for _, isomer := range isomers {
		smiles = append(smiles, isomer.Text)
	}
	compareSpellings(t, "reordered", isomers, askRDKit(t, "reordered", smiles), 0.001)
}

func TestEveryElementAgreesWithRDKit(t *testing.T) {
	var all []string
	for code := range int32(119) {
		for _, charge := range []string{"", "+", "-", "+2", "-2", "+3", "-3"} {
			for _, form := range []string{
				"[X]", "[X]C", "C[X]C", "C[X](C)C", "C[X](C)(C)C", "F[X](F)(F)(F)F", "F[X](F)(F)(F)(F)F", "O=[X](=O)(=O)O",
				"[X]1C=CC=C1", "[X]1=CC=CC=C1", "C[X]1C=CC=CC=C1", "O=[X]1C=CC=C1", "C=C[X]=C", "C[X@](F)Cl", "C[X@](F)(Cl)Br", "CN(C)(C)[X]",
			} {
				form = strings.Replace(form, "X", chem.ElementSymbol(code), 1)
				all = append(all, strings.Replace(form, "]", charge+"]", 1), strings.Replace(form, "]", "H"+charge+"]", 1))
			}
		}
	}
	compareFeatures(t, "written", askRDKit(t, "written", sample(all, 5000)), 0.001)
}

// Edits make wrong input of every kind, and chemistry that no library holds.
func TestEditedSMILESAgreeWithRDKit(t *testing.T) {
	pieces := strings.Fields(`C N O S P B c n o s p F Cl I * [nH] [n+] [N+] [O-] [o+] [s+] [c-] [cH-] [cH+] [c] [N] [se] [H] [2H] [H+] [Fe] [Cu+2] [Na]
		[C@H] [C@@] [N@] [N@@+] [S@] [P@@] [P@H] [13C] [CH2:7] ( ) (=O) (C) ([H]) = # - : ~ / \ . -> <- 1 2 3 %10 [ ] @ + H`)
	rng := rand.New(rand.NewPCG(1, 1))
	var edited []string
	for _, smiles := range sample(slices.Repeat(varied(t), 10), 10_000) {
		for range 1 + rng.IntN(2) {
			at := rng.IntN(len(smiles))
			smiles = smiles[:at] + pieces[rng.IntN(len(pieces))] + smiles[at+rng.IntN(2):]
		}
		edited = append(edited, smiles)
	}
	compareFeatures(t, "written", askRDKit(t, "written", edited), 0.005)
}

func TestEditedMolBlocksAgreeWithRDKit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, spelling := range []string{"v2000", "v3000"} {
		var edited []string
		for _, drawn := range askRDKit(t, spelling, sample(varied(t), 500)) {
			for tries := 0; tries < 4 && drawn.accepted(); {
				if at := rng.IntN(len(drawn.Text)); drawn.Text[at] >= '0' && drawn.Text[at] <= '9' {
					edited = append(edited, drawn.Text[:at]+fmt.Sprint(rng.IntN(7))+drawn.Text[at+1:])
					tries++
				}
			}
		}
		compareFeatures(t, spelling, askRDKit(t, "molblock", edited), 0.01)
	}
}
