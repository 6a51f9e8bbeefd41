package chem_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/chem"
)

// outcome is all that a caller can get of a text.
type outcome struct {
	graphs                                [2]chem.Graph
	key, scaffold, parent, parentScaffold chem.Key
	err                                   string
}

func readFully(t *testing.T, read func([]byte) (*chem.Molecule, error), text []byte) (o outcome) {
	t.Helper()
	m, err := read(text)
	if err != nil {
		return outcome{err: err.Error()}
	}
	o.scaffold, _ = m.ScaffoldKey()
	o.parent, o.parentScaffold = m.ParentKeys()
	o.key = m.Key()
	for i, f := range []*chem.Featuriser{chem.Default, chem.OGB} {
		g := &o.graphs[i]
		f.Featurise(g, m)
		requireBelow(t, g.AtomCodes, f.AtomSizes())
		requireBelow(t, g.BondCodes, f.BondSizes())
		requireBelow(t, g.Ends, []int{g.Atoms})
		if g.Atoms == 0 {
			t.Fatal("no atoms")
		}
	}
	return o
}

func requireBelow(t *testing.T, codes []int32, sizes []int) {
	t.Helper()
	for i, code := range codes {
		if code < 0 || int(code) >= sizes[i%len(sizes)] {
			t.Fatalf("code %d in column %d of %v", code, i%len(sizes), sizes)
		}
	}
}

// fuzzParser checks that codes are in range, that the text is left alone, and that nothing carries over from earlier input.
func fuzzParser(f *testing.F, seeds []string, method func(*chem.Parser) func([]byte) (*chem.Molecule, error)) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	var used chem.Parser
	f.Fuzz(func(t *testing.T, text []byte) {
		before := slices.Clone(text)
		first, again := readFully(t, method(new(chem.Parser)), text), readFully(t, method(&used), text)
		if !reflect.DeepEqual(first, again) || !bytes.Equal(text, before) {
			t.Errorf("a new parser gives %v, and a used one %v", first, again)
		}
	})
}

func FuzzSMILES(f *testing.F) {
	fuzzParser(f, append(caseSMILES(f), fullerene), func(p *chem.Parser) func([]byte) (*chem.Molecule, error) { return p.SMILES })
}

func FuzzMolBlock(f *testing.F) {
	fuzzParser(f, caseBlocks(f), func(p *chem.Parser) func([]byte) (*chem.Molecule, error) { return p.MolBlock })
}

func FuzzSDF(f *testing.F) {
	f.Add([]byte("a\n" + methane + "> <id>\n1\n\n$$$$\r\nb\n" + methane))
	f.Fuzz(func(t *testing.T, file []byte) {
		records, last := 0, 0
		for record := range sdfRecords(t, bytes.NewReader(file)) {
			if record.Line <= last {
				t.Fatalf("a record on line %d follows one on line %d", record.Line, last)
			}
			records, last = records+1, record.Line
		}
		if ends := bytes.Count(file, []byte("\n$$$$")); records < ends || records > ends+2 {
			t.Errorf("%d records for %d ends", records, ends)
		}
	})
}
