package molecules

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/moltest"
)

// readRows reads a file whose lines are parted by " / ".
func readRows(t *testing.T, name, rows string, opts Options) (*Data, error) {
	t.Helper()
	return Read(t.Context(), moltest.File(t, name, strings.Split(rows, " / ")...), opts)
}

func summary(d *Data) string {
	atoms := make([]int, d.Graphs.Len())
	for g := range atoms {
		atoms[g] = d.Graphs.Nodes(g)
	}
	text := fmt.Sprint(atoms, d.Labels.Names, d.Labels.Values)
	if d.Classes != nil {
		text += fmt.Sprint(" classes ", d.Classes)
	}
	if d.Bounds != nil {
		text += fmt.Sprint(" bounds ", d.Bounds)
	}
	for _, skip := range d.Skipped {
		text += fmt.Sprint(" skipped ", skip.Line)
	}
	return text
}

func TestTablesAreRead(t *testing.T) {
	for _, c := range []struct{ name, rows, want string }{
		{"plain.csv", "smiles,y / CCO,1.5 / CC,2.5", "[3 2] [y] [1.5 2.5]"},
		{"german.csv", "\ufeffAssay 7 /  / Name;SMILES ;y\r / a; CCO ;1,5\r / ;;\r / b;CC;2,5\r", "[3 2] [y] [1.5 2.5]"},
		{"title like a SMILES.csv", "CNS panel /  / name,smiles,y / a,CCO,1.5 / b,CC,2.5", "[3 2] [y] [1.5 2.5]"},
		{"by content.csv", "No.,compound,pIC50 / x1,CCO,1.5 / x2,CC,2.5", "[3 2] [pIC50] [1.5 2.5]"},
		{"header like a SMILES.csv", "SMILES(canonical),CO / CCO,1.5 / CC,2.5", "[3 2] [CO] [1.5 2.5]"},
		{"only a name like a SMILES.csv", "compound,CNS / CCO,1.5 / CC,2.5", "[3 2] [CNS] [1.5 2.5]"},
		{"opposites.csv", "smiles,y / C,strong / CC,Weak", "[1 2] [y] [1 0] classes [Weak strong]"},
		{"no opposites.csv", "smiles,y / C,none / CC,weak / N,weak", "[1 2 1] [y] [0 1 1] classes [none weak]"},
		{"pandas.csv", ",smiles,y / 0,CCO,1.5 / 4,CC,2.5", "[3 2] [y] [1.5 2.5]"},
		{"units.csv", "smiles,y,unit / CCO,1.5,nM / CC,2.5,nM / C,3,nM", "[3 2 1] [y] [1.5 2.5 3]"},
		{"no header.smi", "CCO 1.5 / CC 2.5", "[3 2] [column 2] [1.5 2.5]"},
		{"no header, bad first.csv", "C1CC,0.5 / CCO,1.5 / CC,2.5", "[3 2] [column 2] [1.5 2.5] skipped 1"},
		{"no header, junk first.smi", "junk 0.5 / CCO 1.5 / CC 2.5", "[3 2] [column 2] [1.5 2.5] skipped 1"},
		{"space.csv", "smiles,y / CC O,0.5 / CCO |$;;$|,1.5 / CC,2.5", "[3 2] [y] [1.5 2.5] skipped 2"},
		{"shifted.csv", "name,smiles,y / 1,2-diol,OCCO,0.5 / a,CCO,1.5 / b,CC,2.5", "[3 2] [y] [1.5 2.5] skipped 2"},
		{"empty cells.csv", "smiles,y / CCO,1 / ,0 / CCN,0 / ,1", "[3 3] [y] [1 0] skipped 3 skipped 5"},
		{"missing.csv", "smiles,a,b / CCO,1, / CCN,,0 / CCC,nan,NaN", "[3 3 3] [a b] [1 NaN NaN 0 NaN NaN]"},
		{"bounds.csv", "smiles,y / C,<5 / CC,> 8 / CCC,6.5 / CCCC, / N,≤-1", "[1 2 3 4 1] [y] [5 8 6.5 NaN -1] bounds [-1 1 0 0 -1]"},
		{"signs.csv", "smiles,Relation,Value / C,'>',5 / CC,'=',8 / CCC,'<',6.5", "[1 2 3] [Value] [5 8 6.5] bounds [1 0 -1]"},
		{"signs after.csv", "smiles,y,sign / C,5,> / CC,8.5,=", "[1 2] [y] [5 8.5] bounds [1 0]"},
		{"micro.csv", "smiles,y,unit / CCO,1.5,uM / CC,2.5,µM", "[3 2] [y] [1.5 2.5]"},
		{"words.csv", "smiles,hit / C,Active / CC,inactive / CCC,active / N,", "[1 2 3 1] [hit] [1 0 1 NaN] classes [inactive Active]"},
		{"denial.csv", "smiles,hit / C,mutagen / CC,non-mutagen / CCC,mutagen", "[1 2 3] [hit] [1 0 1] classes [non-mutagen mutagen]"},
		{"truth.csv", "smiles,a,b / C,TRUE,false / CC,FALSE,true / CCC,TRUE,", "[1 2 3] [a b] [1 0 0 1 1 NaN] classes [FALSE TRUE]"},
	} {
		if d, err := readRows(t, c.name, c.rows, Options{}); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := summary(d); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWhatIsUnclearIsRefused(t *testing.T) {
	descriptor := Options{Descriptors: []string{"d"}}
	for _, c := range []struct {
		rows string
		opts Options
		want string
	}{
		{"num,smiles,y / 1,C,0 / 2,CC,1", Options{}, `--target, which may be repeated: "num", "y"`},
		{"smiles,expt,calc / C,1.5,1.4 / CC,2.5,2.4", Options{}, `"expt", "calc"`},
		{"smiles,y,pred_y / C,0,1 / CC,1,1", Options{}, `"y", "pred_y"`},
		{"smiles,CompoundID / C,17 / CC,5", Options{}, `not plain`},
		{"C1CC,N / CCO,Y / CC,N / C,Y / N,Y / O,Y", Options{}, `repeated: "column 2"`},
		{"C,17 / CC,5", Options{}, `not plain`},
		{"smiles,grade,y / C,a,0 / CC,b,1 / N,a,1 / O,b,0", Options{}, `"grade", "y"`},
		{"smiles,name / C,methane / CC,ethane", Options{}, `no column holds labels`},
		{"solute smiles,solvent smiles,y / C,O,1 / CC,O,2", Options{}, `name one with --smiles`},
		{"smiles,y / C,1.5 / CC,n.d. / CCC,3", Options{}, `t.csv:3: column "y": "n.d." is text`},
		{"smiles,y / C,1.5 / CC,< / CCC,3", Options{}, `t.csv:3: column "y": "<" has no number`},
		{"smiles,y / C,a / CC,b / N,a / O,b / S,nd / P,a", Options{}, `t.csv:6: column "y": nd may be a class or no label`},
		{"smiles,y,Standard Units / C,1.5,nM / N,,% / CC,2.5,ug.mL-1", Options{Targets: []string{"y"}}, `t.csv:4: column "Standard Units": "y" is in "ug.mL-1" here and in "nM" above`},
		{"smiles,y / C,10% / CC,20% / N,10% / O,20%", Options{}, `t.csv:2: column "y": "10%" has a unit`},
		{"smiles,y / C,>10 µM / CC,5nM", Options{}, `t.csv:2: column "y": ">10 µM" has a unit`},
		{"smiles,y / C,a / CC,b / N,a / O,b / S,- / P,a", Options{}, `t.csv:6: column "y": - may be a class or no label`},
		{"smiles,y / C,a / CC,b / N,a / O,b / S,#VALUE! / P,a", Options{}, `#VALUE! is a spreadsheet's error`},
		{"smiles,y / C,yes / CC,no / N,yes / O,no / S,Y / P,no", Options{}, `"Y" and "yes" may be one class`},
		{"smiles,IC50 (\xb5M) / C,1.5 / CC,2.5", Options{}, `is not in UTF-8`},
		{"smiles,y / C,\xe9lev\xe9 / CC,bas / N,bas", Options{}, `is not in UTF-8`},
		{"C1CC", Options{}, `t.csv:1: ring`},
		{"smiles,y / C,1 / C1CC,2", Options{Strict: true}, `t.csv:3: `},
		{"smiles,y / C,a / CC,c", Options{Targets: []string{"y"}, Classes: []string{"a", "b"}}, `t.csv:3: column "y": "c" is not one of`},
		{"smiles,y,d / C,1,1 / CC,2,NaN", descriptor, `t.csv:3: the descriptor "d" has no value`},
		{"smiles,y,d / C,1,1 / CC,2,", descriptor, `t.csv:3: the descriptor "d" has no value`},
		{"smiles,y,d / C,1,1 / CC,2,1e39", descriptor, `t.csv:3: the descriptor "d": "1e39" is infinite or too large`},
	} {
		if _, err := readRows(t, "t.csv", c.rows, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.rows, err, c.want)
		}
	}
}

func TestSignsGoToTheirOwnValues(t *testing.T) {
	for _, c := range []struct{ rows, target, want string }{
		{"smiles,ki,ki_relation,mw / C,5,>,16", "ki", "[1]"},
		{"smiles,ki,ki_relation,mw / C,5,>,16", "mw", "[]"},
		{"smiles,mw,relation,ki / C,16,>,5", "ki", "[1]"},
		{"smiles,mw,relation,ki / C,16,>,5", "mw", "[]"},
		{"qualifier,smiles,name,ki / >,C,a,5", "ki", "[]"},
	} {
		d, err := readRows(t, "t.csv", c.rows, Options{Targets: []string{c.target}})
		if err != nil {
			t.Fatal(err)
		}
		if fmt.Sprint(d.Bounds) != c.want || strings.Contains(fmt.Sprint(d.Notes), "are not read") != (c.want == "[]") {
			t.Errorf("%s in %s: the bounds are %v, and the notes %q", c.target, c.rows, d.Bounds, d.Notes)
		}
	}
}

func TestAListMayNameOnlyItsLaterMolecules(t *testing.T) {
	d, err := readRows(t, "t.smi", strings.Repeat("C / ", 30)+"CCN ethyl amine / CC\tO / CCCO |$;;;$| name", Options{OptionalLabels: true})
	if want := "1 3 2 4] [] []"; err != nil || !strings.HasSuffix(summary(d), want) {
		t.Errorf("got %s, want it to end in %s (%v)", summary(d), want, err)
	}
}

func TestIdentitiesGoByTheMolecule(t *testing.T) {
	const rows = "smiles / N[C@@H](C)C(=O)O / C[C@H](N)C(=O)O / C[C@@H](N)C(=O)O / Nc1ccc(O)cc1 / OC1=CC=C(N)C=C1 / Nc1cccc(O)c1 / CCCCCCCCOCCCCCCCC / CCCCCCCOCCCCCCCCC"
	for features, want := range map[string][]int{"default": {0, 0, 2, 3, 3, 5, 6, 7}, "ogb": {0, 0, 0, 3, 3, 5, 6, 7}} {
		d, err := readRows(t, "t.csv", rows, Options{Features: features, OptionalLabels: true})
		if err != nil {
			t.Fatal(err)
		}
		identity := Identities(d.Graphs, d.Featuriser)
		for _, g := range d.Graphs.All() {
			if first := slices.IndexFunc(d.Graphs.All(), func(other int32) bool { return identity(other) == identity(g) }); first != want[g] {
				t.Errorf("%s: molecule %d is taken for %d, not %d", features, g, first, want[g])
			}
		}
	}
}

func TestRangesAreClassesOnRequest(t *testing.T) {
	const rows = "smiles,y / C,<10 / CC,10-100 / CCC,>100 / N,<10"
	if _, err := readRows(t, "t.csv", rows, Options{}); err == nil {
		t.Error("ranges were read as numbers")
	}
	if d, err := readRows(t, "t.csv", rows, Options{Kind: dataset.Classes}); err != nil || summary(d) != "[1 2 3 1] [y] [1 0 2 1] classes [10-100 <10 >100]" {
		t.Errorf("got %v", err)
	}
}

func TestAtomsAndBondsHaveOGBsCodes(t *testing.T) {
	d, err := readRows(t, "t.csv", "smiles,y / C,1 / [H+],2 / [Na+].[Cl-],3 / N->[Pt](Cl)(Cl)<-N,4", Options{Features: "ogb"})
	if err != nil {
		t.Fatal(err)
	}
	set := d.Graphs
	firstAtom := func(g int) []int32 {
		codes, _ := set.NodeFeatures.Row(int(set.NodeKinds(g)[0]))
		return codes
	}
	arrow, _ := set.EdgeFeatures.Row(int(set.EdgeKinds(3)[0]))
	got := fmt.Sprint(firstAtom(0), firstAtom(1), set.Nodes(2), set.Edges(2), set.Nodes(3), set.Edges(3), firstAtom(3), arrow)
	if want := "[5 0 4 5 4 0 2 0 0] [0 0 0 6 0 0 5 0 0] 2 0 5 8 [6 0 4 5 3 0 2 0 0] [4 0 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

const methanol = `%s


  2  1  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 C   0  0
    1.0000    0.0000    0.0000 %s   0  0
  1  2  1  0
M  END
%s$$$$`

func TestAnSDFileReadsAsATable(t *testing.T) {
	records := []string{
		fmt.Sprintf(methanol, "first", "O", "> <y>\n<1.5\n\n"), fmt.Sprintf(methanol, "bad", "?", "> <y>\n2\n\n"),
		fmt.Sprintf(methanol, "", "N", "> <note>\ntwo\nlines\n\n> <y>\n2.5\n\n"), fmt.Sprintf(methanol, "none", "S", ""),
	}
	for _, name := range []string{"a.sdf", "no extension"} {
		d, err := Read(t.Context(), moltest.File(t, name, records...), Options{})
		if want := "[2 2 2] [y] [1.5 2.5 NaN] bounds [-1 0 0] skipped 13"; err != nil || summary(d) != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestAnSDFileMayBeInUTF16(t *testing.T) {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fmt.Sprintf(methanol, "é", "O", "> <y>\n1.5\n\n"))
	path := filepath.Join(t.TempDir(), "a.sdf")
	if err := errors.Join(err, os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	if d, err := Read(t.Context(), path, Options{}); err != nil || summary(d) != "[2] [y] [1.5]" {
		t.Errorf("got %+v (%v)", d, err)
	}
}

func TestAnSDFileMayEndItsLinesInCR(t *testing.T) {
	pair := fmt.Sprintf(methanol+"\n"+methanol+"\n", "a", "O", "> <y>\n1.5\n\n", "bad", "?", "")
	for _, name := range []string{"a.sdf", "no extension"} {
		for _, pairs := range []int{1, 500} {
			var got [2]string
			for i, end := range []string{"\n", "\r"} {
				path := filepath.Join(t.TempDir(), name)
				written := os.WriteFile(path, []byte(strings.ReplaceAll(strings.Repeat(pair, pairs), "\n", end)), 0o600)
				d, err := Read(t.Context(), path, Options{})
				if err := errors.Join(written, err); err != nil {
					t.Fatal(err)
				}
				got[i] = summary(d)
			}
			if got[0] != got[1] || !strings.Contains(got[1], "1.5] skipped 13") {
				t.Errorf("%s with %d pairs of records: got %.200s, want %.200s", name, pairs, got[1], got[0])
			}
		}
	}
}

func TestMoleculesWithNoDollarsBetweenThemAreABadRow(t *testing.T) {
	last := fmt.Sprintf(methanol, "b", "N", "> <y>\n2.5\n\n")
	for _, fields := range []string{"", "> <z>\n1\n\n", "M  END\n"} {
		first := strings.TrimSuffix(fmt.Sprintf(methanol, "a", "O", fields), "$$$$")
		d, err := Read(t.Context(), moltest.File(t, "a.sdf", first+last, last), Options{})
		if err != nil || summary(d) != "[2] [y] [2.5] skipped 1" || !strings.Contains(d.Skipped[0].Reason, "more than one molecule") {
			t.Errorf("after %q: got %+v (%v)", fields, d, err)
		}
	}
}

func TestAFieldThatComesLateIsFoundByName(t *testing.T) {
	for records, fields := range map[int]string{sampleRecords: "", 16: "> <note>\n" + strings.Repeat("x", sampleBytes/16) + "\n\n"} {
		early := strings.Repeat(fmt.Sprintf(methanol, "", "O", fields)+"\n", records)
		d, err := Read(t.Context(), moltest.File(t, "a.sdf", early+fmt.Sprintf(methanol, "", "N", "> <y>\n7\n\n> <z>\n1\n\n")), Options{Targets: []string{"y"}})
		if err != nil || d.Labels.Values[records] != 7 || !strings.Contains(fmt.Sprint(d.Notes), `the field "z" is left out`) {
			t.Errorf("after %d records: got %v", records, err)
		}
	}
}

func TestChunksJoinInOrder(t *testing.T) {
	const rows = 3*ChunkRows + 5
	d, err := Read(t.Context(), moltest.Table(t, "smiles,y", rows, func(i int) string { return fmt.Sprintf("%s,%d.5", moltest.Chain(rows-i), i) }), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for g := range rows {
		var elements string
		for _, kind := range d.Graphs.NodeKinds(g) {
			elements += elementOf(d.Graphs, int(kind))
		}
		if elements != moltest.Chain(rows-g) || d.Labels.Values[g] != float64(g)+0.5 || d.Lines[g] != int32(g+2) {
			t.Fatalf("row %d is %s, with %g, on line %d", g, elements, d.Labels.Values[g], d.Lines[g])
		}
	}
}

func TestNoveltyAndUnseenElements(t *testing.T) {
	d, err := readRows(t, "t.csv", "smiles,y / CCCCO,1 / OCCCCCC,2 / CCCCN,3 / [Pt].[Cl-].[Cl-],4", Options{})
	if err != nil {
		t.Fatal(err)
	}
	f, all := FamiliarFrom(d.Graphs, []int32{0}, nil), d.Graphs.All()
	// In butylamine, only the nitrogen and the carbon beside it are new.
	if got := f.Novelty(d.Graphs, all); !reflect.DeepEqual(got, []float64{0, 0, 0.4, 1}) {
		t.Errorf("the novelties are %v", got)
	}
	if got := f.Unseen(d.Graphs, all); !reflect.DeepEqual(got, []string{"", "", "N", "Cl Pt"}) {
		t.Errorf("the unseen elements are %q", got)
	}
	if got := FamiliarFrom(d.Graphs, []int32{2}, f).Novelty(d.Graphs, all); !reflect.DeepEqual(got, []float64{0, 0, 0, 1}) {
		t.Errorf("after more training, the novelties are %v", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"smiles,y,split\nC,<1,train\nCC,2,test\n", "C1CC a\nCC |$;$| b\n", "a;smiles;r;y\nx;C;>;1,5\n",
		"smiles,y\nC1CC1.Cl,a\nC1CC1,b\nC1CCC1,a\nC1CC1,a\nc1ccccc1,b\nN1CC1,b\n", fmt.Sprintf(methanol, "t", "O", "> <y>\nyes\n\n")} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		path := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		d, err := Read(t.Context(), path, Options{OptionalLabels: true})
		if err != nil {
			return
		}
		if d.Graphs.Len() != len(d.Lines) || len(d.Labels.Values) != len(d.Lines)*len(d.Labels.Names) {
			t.Errorf("%d graphs, %d lines and %d labels", d.Graphs.Len(), len(d.Lines), len(d.Labels.Values))
		}
		if d.Divide("", 0) != nil {
			return
		}
		folds, _ := d.Folds(2, "", 0)
		for _, s := range append(folds, d.Split) {
			partOf := map[int32]int{}
			for part, members := range [][]int32{s.Train, s.Valid, s.Test} {
				for _, g := range members {
					if other, seen := partOf[d.molecule[g]]; seen && other != part {
						t.Errorf("the molecule on line %d is in two parts", d.Lines[g])
					}
					partOf[d.molecule[g]] = part
				}
			}
		}
	})
}
