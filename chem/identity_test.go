package chem_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/chem"
)

func mustParse(tb testing.TB, p *chem.Parser, text string) *chem.Molecule {
	tb.Helper()
	m, err := parse(p, text)
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	return m
}

// graphPrint is what a message-passing network of some depth could see of the default features.
func graphPrint(m *chem.Molecule) uint64 {
	var g chem.Graph
	chem.Default.Featurise(&g, m)
	hash := func(codes ...uint64) (h uint64) {
		for _, code := range codes {
			h = (h + code + 1) * 0x9e3779b97f4a7c15
			h ^= h >> 29
		}
		return h
	}
	rows := func(codes []int32, width int) (hashes []uint64) {
		for row := range slices.Chunk(codes, width) {
			var h uint64
			for _, code := range row {
				h = hash(h, uint64(code))
			}
			hashes = append(hashes, h)
		}
		return hashes
	}
	atoms, bonds := rows(g.AtomCodes, len(chem.Default.AtomSizes())), rows(g.BondCodes, len(chem.Default.BondSizes()))
	for range 12 {
		next := slices.Clone(atoms)
		for i, bond := range bonds {
			a, b := g.Ends[2*i], g.Ends[2*i+1]
			next[a], next[b] = next[a]+hash(bond, atoms[b], atoms[a]), next[b]+hash(bond, atoms[a], atoms[b])
		}
		atoms = next
	}
	slices.Sort(atoms)
	return hash(atoms...)
}

// requireClasses checks that the spellings on a line, parted by commas, have one value, and that no two lines share theirs.
func requireClasses(t *testing.T, lines []string, value func(*chem.Molecule) any) {
	t.Helper()
	var p chem.Parser
	seen := map[any]string{}
	for _, line := range lines {
		spellings := strings.Split(line, ", ")
		first := value(mustParse(t, &p, spellings[0]))
		if other, ok := seen[first]; ok {
			t.Errorf("%s is taken for %s", spellings[0], other)
		}
		seen[first] = spellings[0]
		for _, spelling := range spellings[1:] {
			if value(mustParse(t, &p, spelling)) != first {
				t.Errorf("%s differs from %s", spelling, spellings[0])
			}
		}
	}
}

var distinctMolecules = []string{
	"N[C@@H](C)C(=O)O, C[C@H](N)C(=O)O, [H][C@](N)(C)C(O)=O, [NH2:9][C@@H]([CH3:1])C(=O)O",
	"C[C@@H](N)C(=O)O",
	"CC(N)C(=O)O",
	"C1=CC=CC=C1, c1ccccc1, C1:C:C:C:C:C:1, c%10ccccc%10, c%(321)ccccc%(321)",
	"[H]OC([H])([H])[H], CO, C1.O1",
	"[2H]OC", "[13CH3]O", "C[O-]", "C[O]",
	"CN(=O)=O, C[N+](=O)[O-]",
	"C[C@H](C)O, CC(C)O, [CH3:1][C@H]([CH3:2])O",
	"CCN.Cl, Cl.CCN", "CCN",
	`C/C=C/C, C(\C)=C/C, [H]/C(C)=C(/[H])C`, `C/C=C\C, C(/C)=C/C`, "CC=CC",
	`CC(C)=N, [H]/N=C(/C)C`,
	"C[C@H]1CC[C@@H](C)CC1, C[C@@H]1CC[C@H](C)CC1, C1C[C@H](C)CC[C@@H]1C",
	"C[C@H]1CC[C@H](C)CC1, C[C@@H]1CC[C@@H](C)CC1, C1C[C@H](C)CC[C@H]1C",
	"CC1CCC(C)CC1, C[C@H]1CCC(C)CC1",
	"C[S@](=O)CC, CC[S@](C)=O", "C[S@@](=O)CC",
	"C1CCC2CCCCC2C1", "C1CCCC1C1CCCC1",
	"C1CCCCC1.C1CCCCC1", "C1CCCCCCCCCCC1",
	"CC1=C(C)C=CC=CC=C1, CC1=CC=CC=CC=C1C, Cc1c(C)cccccc1",
	"c1ccc2c(c1)C=C2, C1=CC2=CC=C2C=C1",
	// As 3D coordinates give them: amantadine, tropane, memantine, a phosphate and the two camphors.
	"NC12CC3CC(CC(C3)C1)C2, N[C@]12C[C@H]3C[C@H](C[C@H](C3)C1)C2",
	"CN1C2CCC1CCC2, CN1[C@@H]2CCC[C@H]1CC2",
	"CC12CC3CC(C)(C1)CC(N)(C3)C2, C[C@]12C[C@@H]3C[C@](C)(C1)C[C@@](N)(C3)C2",
	"COP(=O)(O)OCC, CCO[P@](=O)(O)OC",
	"CC1(C)C2CCC1(C)C(=O)C2", "CC1(C)[C@@H]2CC[C@@]1(C)C(=O)C2", "CC1(C)[C@H]2CC[C@]1(C)C(=O)C2",
	"[Cu+2], \n\n\n  1  0\n    0.0000    0.0000    0.0000 Cu  0  2\nM  END",
	"Oc1ccccn1", "O=c1cccc[nH]1, O=C1C=CC=CN1",
	"CN(C)(C)->[Cu], CN(C)(C)[Cu], [Cu]<-N(C)(C)C",
}

func TestOneAnswerForOneMolecule(t *testing.T) {
	t.Run("default features", func(t *testing.T) {
		requireClasses(t, distinctMolecules, func(m *chem.Molecule) any { return graphPrint(m) })
	})
	t.Run("key", func(t *testing.T) {
		requireClasses(t, distinctMolecules, func(m *chem.Molecule) any { return m.Key() })
	})
}

// Each tag is tried both ways, and the counts are the textbooks'.
func TestStereoisomersAreCounted(t *testing.T) {
	var p chem.Parser
	for template, want := range map[string]int{
		"OC(=O)[C?H](O)[C?H](O)C(=O)O":                           3, // tartaric acid
		"OC[C?H](O)[C?H](O)[C?H](O)CO":                           4, // pentitols
		"C[C?H]1C[C?H](C)C[C?H](C)C1":                            2,
		"C[C?H]1[C?H](C)[C?H](C)[C?H]1C":                         4,
		"C1CC[C?H]2CCCC[C?H]2C1":                                 2, // decalin
		"O[C?H]1[C?H](O)[C?H](O)[C?H](O)[C?H](O)[C?H]1O":         9, // inositol
		"OC(=O)[C?H]1[C?H](c2ccccc2)[C?H](C(=O)O)[C?H]1c1ccccc1": 5, // truxillic acid
		"C[C?H]1CC[C?H](CC1)[C?H]1CC[C?H](C)CC1":                 3,
	} {
		keys, graphs := map[chem.Key]bool{}, map[uint64]bool{}
		for choice := range 1 << strings.Count(template, "?") {
			smiles := template
			for ; strings.Contains(smiles, "?"); choice >>= 1 {
				smiles = strings.Replace(smiles, "?", "@@"[choice&1:], 1)
			}
			m := mustParse(t, &p, smiles)
			keys[m.Key()], graphs[graphPrint(m)] = true, true
		}
		if len(keys) != want || len(graphs) != want {
			t.Errorf("%s has %d keys and %d graphs, want %d", template, len(keys), len(graphs), want)
		}
	}
}

func TestScaffolds(t *testing.T) {
	requireClasses(t, []string{
		"c1ccccc1, Cc1ccccc1, CC(=O)Oc1ccccc1C(=O)O, c1ccccc1.CCO",
		"c1cc[nH]c1, Cn1cccc1",
		"C1CCCCC1, C[C@H]1CC[C@H](C)CC1",
		"O=C1CCCCC1, CC1CCCCC1=O",
		"C=C1CCCCC1, CC=C1CCCCC1",
		"c1ccccc1Cc1ccccn1, c1ccccc1[C@H](C)c1ccccn1",
		"c1ccccc1C(=O)c1ccccn1",
		"c1ccccc1C=Cc1ccccc1, c1ccccc1/C(C)=C/c1ccccc1", "c1ccccc1/C=C/c1ccccc1, Cc1ccccc1/C=C/c1ccccc1", `c1ccccc1/C=C\c1ccccc1`,
		"C1CCCCC1c1ccccc1, C[C@H]1CCC[C@H](C1)c1ccccc1",
		"C1CCCO[C@H]1c1ccccc1", "C1CCCO[C@@H]1c1ccccc1",
		"CCO, [Na+].[Cl-], C",
	}, func(m *chem.Molecule) any { return fmt.Sprint(m.ScaffoldKey()) })

	var p chem.Parser
	for smiles, want := range map[string]bool{"CCO": false, "C1CC1": true, "N1CC[Cu]<-1": false} {
		if _, hasRing := mustParse(t, &p, smiles).ScaffoldKey(); hasRing != want {
			t.Errorf("%s: hasRing is %v", smiles, hasRing)
		}
	}
}

func TestEveryFormOfACompoundHasOneParentScaffold(t *testing.T) {
	requireClasses(t, []string{
		"C1CCCN[C@H]1c1ccccc1, C1CCCN[C@@H]1c1ccccc1, C1CCCNC1c1ccccc1, [Cl-].C1CCC[NH2+]C1c1ccccc1, C1CCCN[13C]1([2H])c1ccccc1, " +
			"C1CCCNC1c1ccccc1.C1CCCNC1c1ccccc1.OS(O)(=O)=O, CCCCCCCCCCCCCCCCCC(O)=O.C1CCCNC1c1ccccc1, " +
			"[O-]C(=O)c1cc2ccccc2c(Cc2c(O)c(cc3ccccc23)C(O)=O)c1O.C1CCC[NH2+]C1c1ccccc1",
		`c1ccccc1C=Cc1ccccc1, c1ccccc1/C=C/c1ccccc1, c1ccccc1/C=C\c1ccccc1`,
		"c1ccccc1CCc1ccccc1",
		"Cc1nnn[nH]1, Cc1nn[nH]n1, [Na+].Cc1nnn[n-]1, Cc1nnn[nH]1.C1CCCCC1NC1CCCCC1",
		"c1ccccc1, [Na+].[O-]C(=O)c1ccccc1, Cc1ccc(cc1)S(O)(=O)=O.O",
		"c1ccncc1, C[n+]1ccccc1.[I-], [O-][n+]1ccccc1",
		"C1CCCCC1",
		"C1CCSC1.C1CCNC1, C1CCNC1.C1CCSC1",
		"CCCCN, CCCC[NH3+].Cc1ccc(cc1)S([O-])(=O)=O, [Na+].[Cl-], [H][H], [H+].[H-]",
	}, func(m *chem.Molecule) any { _, scaffold := m.ParentKeys(); return scaffold })
}

func TestEveryFormOfACompoundHasOneParent(t *testing.T) {
	requireClasses(t, []string{
		"CC(N)Cc1ccccc1, C[C@H](N)Cc1ccccc1, Cl.CC(N)Cc1ccccc1, C[C@@H]([NH3+])Cc1ccccc1.[O-]C(=O)C=CC(O)=O, [2H]CC(N)Cc1ccccc1.O",
		"CNCCc1ccccc1",
		"CCCC(O)=O, CCCC([O-])=O.[Na+], CCCC([O-])=O.CCCC([O-])=O.[Ca+2]",
		"CCCC(O)O",
		"CCCC(N)=O",
	}, func(m *chem.Molecule) any { compound, _ := m.ParentKeys(); return compound })
}
