package fold

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/internal/testenv"
)

// eachEdge visits a set's edges, with nodes numbered through the whole set.
func eachEdge(set *graph.Set, visit func(from, to int, kind int32)) {
	for g := range set.Len() {
		for v := set.NodeStart[g]; v < set.NodeStart[g+1]; v++ {
			for e := set.InStart[v]; e < set.InStart[v+1]; e++ {
				visit(int(set.NodeStart[g])+int(set.Source[e]), int(v), set.EdgeKind[e])
			}
		}
	}
}

// plainColours refines by the definition, in text, and numbers colours by their first node.
func plainColours(set *graph.Set, depth int) (colours []int, counts []float32) {
	texts := make([][]string, len(set.NodeKind))
	for v, kind := range set.NodeKind {
		texts[v] = []string{fmt.Sprint("self ", kind)}
	}
	if depth > 0 {
		before, _ := plainColours(set, depth-1)
		for v, colour := range before {
			texts[v] = []string{fmt.Sprint("self ", colour)}
		}
		eachEdge(set, func(from, to int, kind int32) { texts[to] = append(texts[to], fmt.Sprint(before[from], ":", kind)) })
	}
	numbers := map[string]int{}
	for _, text := range texts {
		key := fmt.Sprint(slices.Sorted(slices.Values(text)))
		if _, ok := numbers[key]; !ok {
			numbers[key], counts = len(counts), append(counts, 0)
		}
		colours = append(colours, numbers[key])
		counts[numbers[key]]++
	}
	return colours, counts
}

type cell struct{ row, col, kind int }

func cells(m *graph.Sparse, kinds []int32) map[cell]float64 {
	out := map[cell]float64{}
	for row := range m.Rows() {
		for e := m.Start[row]; e < m.Start[row+1]; e++ {
			c := cell{row: row, col: int(m.Index[e])}
			if kinds != nil {
				c.kind = int(kinds[m.Kind[e]])
			}
			out[c] += float64(m.Coef[e])
		}
	}
	return out
}

func expectCells(t *testing.T, what string, got, want map[cell]float64) {
	t.Helper()
	if !maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*b }) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// expectWiring checks that each matrix is the graph's own, averaged over the
// members of its rows. rowsOf(0) is the input's rows, and rowsOf(1) the first level's.
func expectWiring(t *testing.T, set *graph.Set, plan *Plan, rowsOf func(level int) ([]int, []float32)) {
	t.Helper()
	before, counts := rowsOf(0)
	kinds, _ := plainColours(set, 0)
	if plan.Input != nil {
		input := map[cell]float64{}
		for v, row := range before {
			input[cell{row: row, col: kinds[v]}] += 1 / float64(counts[row])
		}
		expectCells(t, "Input", cells(plan.Input, nil), input)
	} else if !slices.Equal(before, kinds) {
		t.Fatal("the input rows are not the kinds, yet there is no Input")
	}
	for i, level := range plan.Levels {
		rows, counts := rowsOf(i + 1)
		if !slices.Equal(level.Count, counts) {
			t.Fatalf("level %d counts %v, want %v", i, level.Count, counts)
		}
		self, in := map[cell]float64{}, map[cell]float64{}
		for v, row := range rows {
			self[cell{row: row, col: before[v]}] += 1 / float64(counts[row])
		}
		eachEdge(set, func(from, to int, kind int32) {
			in[cell{rows[to], before[from], int(kind)}] += 1 / float64(counts[rows[to]])
		})
		expectCells(t, "Self", cells(&level.Self, nil), self)
		expectCells(t, "In", cells(&level.In, plan.EdgeKinds), in)
		before = rows
	}
	pool := map[cell]float64{}
	for g := range set.Len() {
		for _, row := range before[set.NodeStart[g]:set.NodeStart[g+1]] {
			pool[cell{row: g, col: row}] += 1 / float64(set.Nodes(g))
		}
	}
	expectCells(t, "Pool", cells(&plan.Pool, nil), pool)
}

func TestPlansFollowTheDefinitions(t *testing.T) {
	const layers = 4
	plan := new(Plan) // reused, as in training
	for seed := range uint64(40) {
		set := graphtest.Random(rand.New(rand.NewPCG(seed, 0)), 1+int(seed)%9)
		b := &Builder{Set: set, Needs: Needs{Layers: layers}}
		check := func(mode string, nodeDropout bool, rowsOf func(level int) ([]int, []float32)) {
			t.Run(fmt.Sprint(seed, "/", mode, "/", nodeDropout), func(t *testing.T) {
				b.Mode, _ = ParseMode(mode)
				b.NodeDropout = nodeDropout
				b.Build(plan, set.All(), seed)
				if len(plan.Levels) != layers || plan.Nodes != len(set.NodeKind) {
					t.Fatalf("%d levels and %d nodes", len(plan.Levels), plan.Nodes)
				}
				expectWiring(t, set, plan, rowsOf)
			})
		}
		check("exact", true, func(level int) ([]int, []float32) { return plainColours(set, level) })
		for _, k := range []int{0, 1, 2, 6} {
			check(fmt.Sprint(k), false, func(level int) ([]int, []float32) { return plainColours(set, min(level, k)) })
			check(fmt.Sprint(k), true, func(int) ([]int, []float32) { return plainColours(set, k) })
		}
		for mode, share := range map[string]float64{"off": 1, "random:0.4": 0.4} {
			// The groups are the builder's to choose, but not their number.
			check(mode, false, func(int) (rows []int, counts []float32) {
				counts = make([]float32, int(math.Ceil(share*float64(plan.Nodes))))
				for _, row := range b.rowOf {
					rows, counts[row] = append(rows, int(row)), counts[row]+1
				}
				if slices.Contains(counts, 0) {
					t.Errorf("%s left a group empty", mode)
				}
				return rows, counts
			})
		}
	}
}

func TestRandomGroupsFollowTheSeed(t *testing.T) {
	set := graphtest.Rings(50, 50)
	groups := func(seed uint64) []int32 {
		b := &Builder{Set: set, Needs: Needs{Layers: 1}, Mode: Mode{method: random, share: 0.5}}
		b.Build(new(Plan), set.All(), seed)
		return b.rowOf
	}
	if first := groups(1); !slices.Equal(first, groups(1)) || slices.Equal(first, groups(2)) {
		t.Error("one seed must give one grouping, and another seed another")
	}
}

func TestBenzeneFoldsIntoOneRowThatIsItsOwnNeighbour(t *testing.T) {
	set, plan := graphtest.Rings(6, 6, 6, 6), new(Plan)
	(&Builder{Set: set, Needs: Needs{Layers: 3}}).Build(plan, set.All(), 0)
	for _, level := range plan.Levels {
		if !slices.Equal(level.Count, []float32{24}) {
			t.Errorf("counts %v, want [24]", level.Count)
		}
		expectCells(t, "In", cells(&level.In, nil), map[cell]float64{{}: 2})
	}
}

func TestRowHoldsTellsMultisetsApart(t *testing.T) {
	var m graph.Sparse
	m.Reset(0)
	addMerged(&m, []uint64{1, 1, 2}, 1)
	for _, keys := range [][]uint64{{1, 1, 2}, {1, 2, 2}, {1, 1, 1, 2}, {1, 1, 2, 2}, {1, 1}, {1, 2}, {}} {
		if got, want := rowHolds(&m, 0, keys), slices.Equal(keys, []uint64{1, 1, 2}); got != want {
			t.Errorf("%v: got %t", keys, got)
		}
	}
}

func TestMolhivFoldsAsAnIndependentPrototypeDid(t *testing.T) {
	data, err := dataset.Read(t.Context(), testenv.Data(t, "graphs/ogbg_molhiv"), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	plan := new(Plan)
	(&Builder{Set: data.Graphs, Needs: Needs{Layers: 5}}).Build(plan, data.Graphs.All(), 0)
	for i, want := range []float64{1.2, 11.0, 25.6, 38.6, 49.2} {
		if got := 100 * float64(len(plan.Levels[i].Count)) / float64(plan.Nodes); !(math.Abs(got-want) <= 0.06) {
			t.Errorf("depth %d keeps %.2f%% of the rows, want %.1f%%", i+1, got, want)
		}
	}
}

func TestParseMode(t *testing.T) {
	for text, want := range map[string]string{"exact": "exact", " OFF": "off", "3": "3", "0": "0", "Random:.610": "random:0.61", "random:1": "random:1"} {
		if mode, err := ParseMode(text); err != nil || mode.String() != want {
			t.Errorf("%q gives %v, %v; want %s", text, mode, err, want)
		}
	}
	for _, text := range []string{"", "-1", "2.5", "1001", "random", "random:0", "random:61", "random:NaN", "on"} {
		if mode, err := ParseMode(text); err == nil {
			t.Errorf("%q was read as %v", text, mode)
		}
	}
}

func FuzzParseMode(f *testing.F) {
	for _, text := range []string{"exact", "3", "random:0.5"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if mode, err := ParseMode(text); err == nil {
			if again, err := ParseMode(mode.String()); err != nil || again != mode {
				t.Errorf("%q gives %v, which gives %v, %v", text, mode, again, err)
			}
		}
	})
}
