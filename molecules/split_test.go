package molecules

import (
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/internal/testenv"
)

func divided(t *testing.T, path, way string, seed uint64) *Data {
	t.Helper()
	d, err := Read(t.Context(), path, Options{})
	if err == nil {
		err = d.Divide(way, seed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// Row i is the ring of 3 + i/4%40 atoms with one of two side chains, each in two spellings.
func rings(t *testing.T, label func(i int) int) string {
	return moltest.Table(t, "smiles,y", 160, func(i int) string {
		ring, side := "C1"+strings.Repeat("C", 1+i/4)+"C1", "NO"[i/2%2:][:1]
		return fmt.Sprintf("%s,%d", []string{side + ring, ring + side}[i%2], label(i))
	})
}

func TestGroupsNeverStraddleASplit(t *testing.T) {
	path := rings(t, func(i int) int { return i % 3 % 2 })
	for way, groupSize := range map[string]int32{"": 4, ByScaffold: 4, ByCompound: 2, AtRandom: 2} {
		d := divided(t, path, way, 1)
		folds, err := d.Folds(4, way, 1)
		if err != nil {
			t.Fatal(err)
		}
		var tested []int32
		for _, s := range append(folds, d.Split) {
			partOf := map[int32]int{}
			for part, members := range [][]int32{s.Train, s.Valid, s.Test} {
				for _, g := range members {
					if other, seen := partOf[g/groupSize]; seen && other != part {
						t.Errorf("%q: row %d is apart from its group", way, g)
					}
					partOf[g/groupSize] = part
				}
			}
			if len(s.Train)+len(s.Valid)+len(s.Test) != 160 || len(s.Valid) < 8 {
				t.Errorf("%q: the parts have %d, %d and %d", way, len(s.Train), len(s.Valid), len(s.Test))
			}
			if s != d.Split {
				tested = append(tested, s.Test...)
			}
		}
		if slices.Sort(tested); !slices.Equal(tested, d.Graphs.All()) || len(d.Split.Test) < 12 || len(d.Split.Test) > 20 {
			t.Errorf("%q: the folds test %v, and the split %d", way, tested, len(d.Split.Test))
		}
		if !reflect.DeepEqual(d.Split, divided(t, path, way, 1).Split) || reflect.DeepEqual(d.Split, divided(t, path, way, 2).Split) {
			t.Errorf("%q: the split does not follow the seed", way)
		}
	}
}

func TestStereoisomersAndSaltsStayTogether(t *testing.T) {
	forms := []string{"N1%sO[C@H]1c1ccccc1", "N1%sO[C@@H]1c1ccccc1", "[Cl-].[NH2+]1%sOC1c1ccccc1", "N1%sOC1c1ccccc1.Cc1ccc(cc1)S(O)(=O)=O"}
	path := moltest.Table(t, "smiles,y", 120, func(i int) string {
		return fmt.Sprintf(forms[i%4]+",%d.5", strings.Repeat("C", 2+i/4), i)
	})
	for _, way := range []string{ByScaffold, ByCompound} {
		d := divided(t, path, way, 0)
		for _, part := range [][]int32{d.Split.Valid, d.Split.Test} {
			for _, g := range part {
				if !slices.Contains(part, g/4*4+(g+1)%4) {
					t.Errorf("%s: row %d is apart from another form of its compound", way, g)
				}
			}
		}
	}
	d := divided(t, path, AtRandom, 0)
	seen := slices.DeleteFunc(slices.Clone(d.Split.Test), func(g int32) bool {
		return !slices.ContainsFunc(d.Split.Train, func(other int32) bool { return other/4 == g/4 })
	})
	if want := fmt.Sprintf("stereoisomer of %d of the 12 test molecules is in train", len(seen)); !strings.Contains(fmt.Sprint(d.Notes), want) {
		t.Errorf("at random, the notes are %q, and lack %q", d.Notes, want)
	}
}

func TestARareClassIsInEveryPart(t *testing.T) {
	path := rings(t, func(i int) int { return 1 - min(i%16, 1) })
	for seed := range uint64(20) {
		d := divided(t, path, "", seed)
		for _, part := range [][]int32{d.Split.Valid, d.Split.Test} {
			if positives := slices.DeleteFunc(slices.Clone(part), func(g int32) bool { return g%16 != 0 }); len(positives) != 1 {
				t.Errorf("seed %d: a tenth of the data has %d of its 10 positives", seed, len(positives))
			}
		}
	}
}

func TestOneScaffoldIsReported(t *testing.T) {
	d := divided(t, moltest.Table(t, "smiles,y", 20, func(i int) string { return fmt.Sprintf("%s,%d.5", strings.Repeat("C", i+1), i) }), "", 0)
	const cause = "too few scaffolds to split by: 20 of 20 molecules share one"
	if s := d.Split; s.Name != AtRandom || len(s.Valid) != 2 || len(s.Test) != 2 || !strings.Contains(fmt.Sprint(d.Notes), cause) {
		t.Errorf("got %+v, with the notes %q", s, d.Notes)
	}
	if err := d.Divide(ByScaffold, 0); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("on request, got %v", err)
	}
}

func TestASplitColumnIsObeyed(t *testing.T) {
	d := divided(t, moltest.File(t, "t.csv", "smiles,y,Split", "CC,1,train", "F[Si](F)(F)(F)F,2,test", "F[Si-2](F)(F)(F)(F)F,3,VAL",
		"OCC,4,train", "CCO,5,test", "CCN,6,", "CCC,7,Training", "CCCC,,test"), "", 0)
	var lines [3][]int32
	for part, members := range [][]int32{d.Split.Train, d.Split.Valid, d.Split.Test} {
		for _, g := range members {
			lines[part] = append(lines[part], d.Lines[g])
		}
	}
	if got, want := fmt.Sprint(lines, d.Skipped[0].Line, d.Skipped[1:], d.Unlabelled()),
		"[[2 8] [4] [6]] 3 [{5 the same molecule is in test, on line 6} {7 its split is blank}] [9]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	folds, err := d.Folds(3, "", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, fold := range folds {
		if slices.Contains(slices.Concat(fold.Train, fold.Valid, fold.Test), d.Split.Test[0]) {
			t.Error("a fold holds the table's test molecule")
		}
	}

	d, err = readRows(t, "t.csv", "smiles,y,split / C,1.5,train / CC,2,tset", Options{})
	if err != nil || d.Divide(AtRandom, 0) != nil || !strings.Contains(fmt.Sprint(d.Divide("", 0)), `t.csv:3: column "split": "tset" is not`) {
		t.Errorf("a misspelt part must matter only to a split by the column (%v)", err)
	}
}

func TestASplitColumnMayHaveAnyName(t *testing.T) {
	for rows, want := range map[string]string{
		"smiles,y,a,b,fold / C,1.5,,,train / CC,2,,,valid / CCC,3,,,test":          "&{column [0] [1] [2]}",
		"smiles,y,a,b,Used for / C,1.5,,,Test / CC,2,,,Training / CCC,3,,,Testing": "&{column [1] [] [0 2]}",
		"smiles,y,a,b,usage / C,1.5,,,train / CC,2,,,holdout / CCC,3,,,test":       `t.csv:3: column "usage": "holdout" is not`,
		"smiles,y,a,b,group / C,1.5,,,test / CC,2,,,control / CCC,3,,,other":       "&{random",
	} {
		for _, targets := range [][]string{nil, {"y"}} {
			d, err := readRows(t, "t.csv", rows, Options{Targets: targets})
			if err == nil {
				err = d.Divide("", 0)
			}
			if got := fmt.Sprint(err); !strings.Contains(got, want) && (err != nil || !strings.Contains(fmt.Sprint(d.Split), want)) {
				t.Errorf("%s, %q: got %v, want %s", rows, targets, err, want)
			}
		}
	}
}

func TestFeaturizedFoldersAgreeWithRDKit(t *testing.T) {
	python := testenv.Python(t)
	for _, c := range [][3]string{{"published/BBBP.csv", "p_np", ByScaffold}, {"sdf/solubility.test.sdf", "SOL", AtRandom}} {
		path, folder := testenv.Data(t, "molecules/"+c[0]), t.TempDir()
		if _, err := Featurize(t.Context(), path, folder, Options{Features: "ogb", Targets: c[1:2]}, c[2], 0); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.Command(python, "-B", "testdata/check_folder.py", path, folder, c[1], c[2]).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", c[0], err, out)
		}
	}
}
