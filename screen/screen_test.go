package screen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// untrained has random weights, under which any two graphs score differently.
func untrained(f *chem.Featuriser, members int) *model.Model {
	m := &model.Model{
		Molecules: &model.MoleculeColumns{Features: f.Name()}, Members: members,
		Task: model.Task{Kind: model.Regression, Targets: []string{"y"}, Mean: []float64{0}, Deviation: []float64{1}},
		Network: nn.Config{
			Architecture: nn.Architecture{Model: "gin", Layers: 2, Width: 32}.Completed(),
			Nodes:        nn.FullEncoding(f.AtomSizes()), Edges: nn.FullEncoding(f.BondSizes()), Outputs: 1,
		},
	}
	m.Weights = m.InitialWeights(1)
	return m
}

func open(t testing.TB, m *model.Model, opts model.RunOptions) *Scorer {
	t.Helper()
	s, err := Open(m, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func (s *Scorer) mustScore(t testing.TB, smiles ...string) *model.Predictions {
	t.Helper()
	p, err := s.Score(t.Context(), smiles, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (s *Scorer) mustRead(t *testing.T, path string) (*model.Predictions, *Tally) {
	t.Helper()
	all := new(model.Predictions)
	tally, err := s.File(t.Context(), path, func(p *model.Predictions) error {
		all.Append(p, graph.Numbers(len(p.Errors)))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all, tally
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6 }

func TestOneMoleculeHasOneScore(t *testing.T) {
	const a, b, mirror = "N[C@@H](C)C(=O)O", "C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"
	standard, ogb := open(t, untrained(chem.Default, 0), model.RunOptions{}), open(t, untrained(chem.OGB, 0), model.RunOptions{})
	for _, c := range []struct {
		first, second string
		same, inOGB   bool
	}{
		{"CCN.Cl", "Cl.CCN", true, true}, {"CCN.Cl", "CCN", false, false},
		{a, b, true, false}, {a, mirror, false, true},
		{"C1=CC=CC=C1", "c1ccccc1", true, true}, {"[H]OC([H])([H])[H]", "CO", true, true},
		{"CN(=O)=O", "C[N+](=O)[O-]", true, true}, {"C[C@H](C)O", "CC(C)O", true, true},
		{"F/C=C/F", `F/C=C\F`, false, false},
	} {
		for s, want := range map[*Scorer]bool{standard: c.same, ogb: c.inOGB} {
			if p := s.mustScore(t, c.first, c.second); p.Failed > 0 || near(p.Values[0], p.Values[1]) != want {
				t.Errorf("with %s features, %s and %s score %v", s.featuriser.Name(), c.first, c.second, p.Values)
			}
		}
	}
}

func TestAScoreDoesNotDependOnItsNeighbours(t *testing.T) {
	m := untrained(chem.Default, 0)
	s, unfolded := open(t, m, model.RunOptions{Threads: 1}), open(t, m, model.RunOptions{Fold: fold.Off})
	smiles := []string{"C", "O", "[H+]", "[Na+].[Cl-]", "CCO", "CCN", "CCCO", "c1ccccc1O", "F/C=C/F", `F/C=C\F`, "N->[Pt](Cl)(Cl)<-N"}
	alone := map[string]float64{}
	for _, one := range smiles {
		alone[one] = s.mustScore(t, one).Values[0]
	}
	reversed := slices.Clone(smiles)
	slices.Reverse(reversed)
	var callers sync.WaitGroup
	for _, scorer := range []*Scorer{s, unfolded} {
		for _, batch := range [][]string{smiles[:3], smiles[4:6], smiles, reversed, slices.Repeat(smiles, 6), slices.Repeat(smiles, molecules.ChunkRows/4)} {
			callers.Go(func() {
				p, err := scorer.Score(t.Context(), batch, nil)
				if err != nil || !slices.EqualFunc(p.Values, batch, func(got float64, one string) bool { return near(got, alone[one]) }) {
					t.Errorf("%d molecules from %v score otherwise than alone (%v)", len(batch), batch[:2], err)
				}
			})
		}
	}
	callers.Wait()
}

func TestALaterPredictorOutlivesTheModelsWeights(t *testing.T) {
	m := untrained(chem.Default, 0)
	s := open(t, m, model.RunOptions{Threads: 2})
	want := s.mustScore(t, "CCO").Values[0]
	m.Weights = nil
	busy, err := s.predictors.take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.predictors.give(busy)
	if got := s.mustScore(t, "CCO").Values[0]; got != want {
		t.Errorf("got %g, and before %g", got, want)
	}
}

func TestABadRowKeepsItsPlace(t *testing.T) {
	s := open(t, untrained(chem.Default, 0), model.RunOptions{})
	p, tally := s.mustRead(t, moltest.File(t, "t.csv", "id,smiles", "a,CCO", "b,c1ccnc1", "c,CCN", "d,C1CC", "e,CCC", "f,"))
	want := s.mustScore(t, "CCO", "CCN", "CCC").Values
	for row := range 6 {
		if bad := row%2 == 1; (p.Errors[row] != nil) != bad || bad && !math.IsNaN(p.Values[row]) || !bad && !near(p.Values[row], want[row/2]) {
			t.Errorf("row %d has %g and %v", row, p.Values[row], p.Errors[row])
		}
	}
	if ids := strings.Join(p.Columns[0].Cells, ""); ids != "abcdef" || tally.Failed != 3 {
		t.Errorf("got the ids %s, and %d failures", ids, tally.Failed)
	}
}

func TestOneBadRowEndsOnlyAStrictScreen(t *testing.T) {
	m := untrained(chem.Default, 0)
	path := moltest.Table(t, "smiles", 1000, func(i int) string { return map[bool]string{false: "CCO", true: "C(C)(C)(C)(C)C"}[i == 699] })
	if p, tally := open(t, m, model.RunOptions{}).mustRead(t, path); tally.Rows != 1000 || tally.Failed != 1 || p.Errors[699] == nil {
		t.Errorf("got %+v", tally)
	}
	_, err := open(t, m, model.RunOptions{Table: model.TableOptions{Strict: true}}).File(t.Context(), path, func(*model.Predictions) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "table.csv:701: atom 1 (C) has valence 5") {
		t.Errorf("got %v", err)
	}
}

func TestAStreamKeepsItsOrderOnAnyThreads(t *testing.T) {
	const rows = 5*molecules.ChunkRows + 3
	m, path := untrained(chem.Default, 0), moltest.Table(t, "smiles", rows, moltest.Chain)
	s := open(t, m, model.RunOptions{Threads: 1})
	one, _ := s.mustRead(t, path)
	many, _ := open(t, m, model.RunOptions{Threads: 8}).mustRead(t, path)
	if len(one.Values) != rows || !slices.Equal(one.Values, many.Values) {
		t.Fatal("the threads changed the scores")
	}
	for row := 0; row < rows; row += 97 {
		if smiles := moltest.Chain(row); many.Columns[0].Cells[row] != smiles || !near(many.Values[row], s.mustScore(t, smiles).Values[0]) {
			t.Fatalf("row %d is %s, with %g", row, many.Columns[0].Cells[row], many.Values[row])
		}
	}
	full := errors.New("the disk is full")
	if _, err := s.File(t.Context(), path, func(*model.Predictions) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestTopIsTheHeadOfAFullSort(t *testing.T) {
	s := open(t, untrained(chem.Default, 0), model.RunOptions{Vectors: true})
	path := moltest.Table(t, "n,smiles", 4*molecules.ChunkRows, func(i int) string { return fmt.Sprintf("%d,%s%s", i, moltest.Chain(i), "("[:1-min(i%50, 1)]) })
	all, _ := s.mustRead(t, path)
	if err := new(Top).Add(all); err == nil {
		t.Error("a count of 0 was taken")
	}
	for _, top := range []*Top{{Count: 1}, {Count: 700, Lowest: true}, {Count: math.MaxInt}} {
		order := slices.DeleteFunc(graph.Numbers(len(all.Errors)), func(row int32) bool { return row%50 == 0 })
		sign := map[bool]float64{false: -1, true: 1}[top.Lowest]
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(sign*all.Values[a], sign*all.Values[b]) })
		if _, err := s.File(t.Context(), path, top.Add); err != nil {
			t.Fatal(err)
		}
		best := top.Best()
		if len(best.Errors) != min(top.Count, len(order)) {
			t.Fatalf("%d were kept of %d", len(best.Errors), top.Count)
		}
		for i, n := range best.Columns[0].Cells {
			if row := int(order[i]); n != fmt.Sprint(row) || best.Values[i] != all.Values[row] || !slices.Equal(best.Vector(i), all.Vector(row)) {
				t.Fatalf("of %d, place %d has row %s, want %d", top.Count, i, n, row)
			}
		}
	}
}

func TestAnEnsembleGivesItsMembersMeanAndDeviation(t *testing.T) {
	m := untrained(chem.Default, 3)
	smiles, opts := []string{"CCO", "(", "c1ccccc1"}, model.RunOptions{Vectors: true}
	p := open(t, m, opts).mustScore(t, smiles...)
	var sum, squares float64
	var vectors []float32
	for member := range 3 {
		lone := *m
		lone.Members, lone.Weights = 0, model.Member(m.Weights, member)
		own := open(t, &lone, opts).mustScore(t, smiles...)
		sum, squares, vectors = sum+own.Values[2], squares+own.Values[2]*own.Values[2], append(vectors, own.Vector(2)...)
	}
	if deviation := math.Sqrt(squares/3 - sum*sum/9); !near(p.Values[2], sum/3) || !near(p.Spread[2], deviation) || deviation < 1e-3 || !math.IsNaN(p.Spread[1]) {
		t.Errorf("got %v ± %v, want %g ± %g last", p.Values, p.Spread, sum/3, deviation)
	}
	if !slices.Equal(p.Vector(2), vectors) {
		t.Error("the vector is not the members' side by side")
	}
}

func TestNumPyReadsTheVectors(t *testing.T) {
	python, path := testenv.Python(t), filepath.Join(t.TempDir(), "v.npy")
	file, err := NewVectorFile(path)
	if err != nil {
		t.Fatal(err)
	}
	part := &model.Predictions{Errors: make([]error, 2), VectorWidth: 2, Vectors: []float32{1, 2.5, -3, float32(math.NaN())}}
	if err := errors.Join(file.Write(part), file.Write(part), file.Save()); err != nil {
		t.Fatal(err)
	}
	file.Close()
	out, err := exec.Command(python, "-c", "import numpy, sys; print(numpy.load(sys.argv[1]).tolist())", path).CombinedOutput()
	if left, _ := os.ReadDir(filepath.Dir(path)); err != nil || len(left) != 1 || string(out) != "[[1.0, 2.5], [-3.0, nan], [1.0, 2.5], [-3.0, nan]]\n" {
		t.Errorf("got %s among %v (%v)", out, left, err)
	}
}

func TestTextStaysText(t *testing.T) {
	s := open(t, untrained(chem.Default, 0), model.RunOptions{})
	p, _ := s.mustRead(t, moltest.File(t, "t.csv", "smiles;=a;error", "C;=1+1;-3.2", "C;@SUM(A1);007", "C;-inf;-3,2", "C;(+)-camphor;+1e3"))
	clear(p.Values)
	var out bytes.Buffer
	want := "smiles,'=a,input_error,pred_y,error\nC,'=1+1,-3.2,0,\nC,'@SUM(A1),007,0,\nC,'-inf,\"-3,2\",0,\nC,(+)-camphor,+1e3,0,\n"
	if err := p.WriteCSV(&out); err != nil || out.String() != want {
		t.Errorf("got %s (%v)", &out, err)
	}
}

func BenchmarkOneMolecule(b *testing.B) {
	m := untrained(chem.Default, 0)
	preset, _ := model.Preset(model.MoleculesPreset)
	m.Network.Architecture = preset.Architecture
	m.Weights = m.InitialWeights(1)
	s := open(b, m, model.RunOptions{})
	for b.Loop() {
		s.mustScore(b, "CCn1nc(C)cc1C(=O)Nc1cccc(C(=O)Nc2ccccn2)c1")
	}
}
