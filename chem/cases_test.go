package chem_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/chem"
)

var update = flag.Bool("update", false, "ask RDKit again, and rewrite "+recordedAnswers)

// recordedAnswers holds what RDKit says of cases.smi and cases.sdf, so that they are tested without it.
const recordedAnswers = "testdata/answers.jsonl"

func caseSMILES(tb testing.TB) []string { return lines(readFile(tb, "testdata/cases.smi")) }
func caseBlocks(tb testing.TB) []string { return molBlocks(tb, readFile(tb, "testdata/cases.sdf")) }

func TestRecordedAnswersAreRDKits(t *testing.T) {
	fresh := slices.Concat(askRDKit(t, "written", caseSMILES(t)), askRDKit(t, "molblock", caseBlocks(t)))
	for i := range fresh {
		fresh[i].Canonical, fresh[i].Scaffold = nil, nil
	}
	if *update {
		var text bytes.Buffer
		for _, a := range fresh {
			check(t, json.NewEncoder(&text).Encode(a))
		}
		check(t, os.WriteFile(recordedAnswers, text.Bytes(), 0o644))
	}
	if !reflect.DeepEqual(fresh, decodeAnswers(t, readFile(t, recordedAnswers))) {
		t.Errorf("%s is out of date; run with -update", recordedAnswers)
	}
}

func TestCasesAgreeWithRDKit(t *testing.T) {
	compareFeatures(t, "recorded", decodeAnswers(t, readFile(t, recordedAnswers)), 0)
}

func TestDefaultRows(t *testing.T) {
	var p chem.Parser
	var g chem.Graph
	chem.Default.Featurise(&g, mustParse(t, &p, `C[C@@H]([15NH3+])/C=C\c1cc[nH]c1`))
	atomWidth, bondWidth := len(chem.Default.AtomSizes()), len(chem.Default.BondSizes())
	for atom, want := range map[int][]int32{
		0: {5, 0, 4, 5, 3, 0, 4, 0, 0, 0},
		1: {5, 2, 4, 5, 1, 0, 4, 0, 0, 0},  // R
		2: {6, 0, 4, 6, 3, 0, 4, 0, 0, 17}, // one heavier than the commonest nitrogen
		8: {6, 0, 3, 5, 1, 0, 3, 1, 3, 0},  // in a ring of five
	} {
		if got := g.AtomCodes[atom*atomWidth:][:atomWidth]; !slices.Equal(got, want) {
			t.Errorf("atom %d is %v, want %v", atom, got, want)
		}
	}
	for bond, want := range map[int][]int32{0: {0, 0, 0, 0}, 3: {1, 2, 1, 0}, 5: {3, 0, 1, 1}} {
		if got := g.BondCodes[bond*bondWidth:][:bondWidth]; !slices.Equal(got, want) {
			t.Errorf("bond %d is %v, want %v", bond, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]*chem.Featuriser{"ogb": chem.OGB, "default": chem.Default, "morgan": nil} {
		if got, err := chem.FeaturiserNamed(name); got != want || (err == nil) != (want != nil) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
	for code, want := range map[int32]string{0: "H", 5: "C", 77: "Pt", 117: "Og", 118: "*"} {
		if got := chem.ElementSymbol(code); got != want {
			t.Errorf("code %d is %s, want %s", code, got, want)
		}
	}
}

func requireError(t *testing.T, text, want string) {
	t.Helper()
	var p chem.Parser
	if _, err := parse(&p, text); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.60q gives %v, want %q", text, err, want)
	}
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	wedge := caseBlocks(t)[0]
	for text, want := range map[string]string{
		"":                        "the SMILES is empty",
		" \t":                     "the SMILES is empty",
		"苯":                       `unexpected '\u82ef' at character 1`,
		"C1CC":                    "ring 1, opened at character 2, is never closed",
		"CC(C":                    "a branch of atom 2 (C) is never closed",
		"CC?C":                    `unexpected '?' at character 3`,
		"C–C":                     `unexpected '\u2013' at character 2`,
		"C[Xy]":                   `unknown element "Xy" at character 3`,
		"[H]OC(C)(C)(C)C":         "atom 3 (C) has valence 5, but at most 4 is allowed",
		"C[O-]C":                  "atom 2 (O-1) has valence 2, but at most 1 is allowed",
		"c1ccnc1":                 "as in [nH]",
		"Cc":                      "atom 2 (C) is written as aromatic but is in no ring",
		"CC |^9:0|":               "the CXSMILES field at character 5 is malformed",
		wedge[:len(wedge)-7]:      `the MOL block ends before "M  END"`,
		"t\n\n\n  0  0\nM  END\n": "the MOL block has no atoms",

		strings.Replace(wedge, "Cl", "Ph", 1):         `line 7 of the MOL block: unknown element "Ph"`,
		strings.Replace(wedge, "1.0000", "   NaN", 1): `line 6 of the MOL block: "NaN" is not a coordinate`,
		strings.Replace(wedge, "  4  3", "  5  3", 1): "line 9 of the MOL block: expected an atom",
	} {
		requireError(t, text, want)
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	var p chem.Parser
	var g chem.Graph
	for _, a := range decodeAnswers(t, readFile(t, recordedAnswers)) {
		read, text := reader(&p, a.Text), []byte(a.Text)
		if a.accepted() && testing.AllocsPerRun(2, func() {
			m, _ := read(text)
			chem.Default.Featurise(&g, m)
			chem.OGB.Featurise(&g, m)
			m.Key()
			m.ScaffoldKey()
			m.ParentKeys()
		}) != 0 {
			t.Errorf("%s allocates", text)
		}
	}
}
