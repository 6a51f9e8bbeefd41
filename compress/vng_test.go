package compress

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
)

func misfit(left, right, p, q mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(dense.Mul(dense.Mul(left, right), p), q)
	return mat.Norm(&difference, 2)
}

func TestWithNoLimitOfRankTheMapIsLeastSquares(t *testing.T) {
	for _, shape := range [][2]int{{9, 20}, {20, 9}} {
		p, q := dense.Random(shape[0], shape[1], 1), dense.Random(shape[0], shape[1], 2)
		var transposed mat.Dense
		if err := transposed.Solve(p.T(), q.T()); err != nil { // by QR or LQ
			t.Fatal(err)
		}
		if got := dense.Mul(lowRankMap(p, q, AnyRank)); !mat.EqualApprox(got, transposed.T(), 1e-9) {
			t.Errorf("%v: got\n%.3f\nwant\n%.3f", shape, mat.Formatted(got), mat.Formatted(transposed.T()))
		}
	}
}

func TestTheUnturnedMapHasTheMapsSingularValues(t *testing.T) {
	for _, shape := range [][2]int{{9, 20}, {20, 9}} {
		p, q := dense.Random(shape[0], shape[1], 1), dense.Random(shape[0], shape[1], 2)
		var got, want mat.SVD
		if !got.Factorize(unturnedMap(p, q), mat.SVDNone) || !want.Factorize(dense.Mul(lowRankMap(p, q, AnyRank)), mat.SVDNone) {
			t.Fatal("an SVD failed")
		}
		nodetest.Near(t, fmt.Sprint(shape), narrowed(got.Values(nil)), narrowed(want.Values(nil)[:9]), 1e-6)
	}
}

func TestNoMapOfTheRankFitsBetter(t *testing.T) {
	const rank = 3
	for _, shape := range [][2]int{{9, 20}, {20, 9}} {
		p, q := dense.Random(shape[0], shape[1], 1), dense.Random(shape[0], shape[1], 2)
		left, right := lowRankMap(p, q, rank)
		best := misfit(left, right, p, q)
		for seed := range uint64(200) {
			l, r := dense.Random(shape[0], rank, seed), dense.Random(rank, shape[0], seed+1000)
			size := math.Pow(10, -float64(seed%5))
			l.Apply(func(i, j int, x float64) float64 { return left.At(i, j) + size*x }, l)
			r.Apply(func(i, j int, x float64) float64 { return right.At(i, j) + size*x }, r)
			if other := misfit(l, r, p, q); !(other > best) {
				t.Fatalf("%v: a nudge of %g takes the misfit from %g to %g", shape, size, best, other)
			}
		}
		// Alternating least squares, from anywhere, ends no lower.
		l := dense.Random(shape[0], rank, 7)
		var r, unmixed, lT mat.Dense
		for range 300 {
			if unmixed.Solve(l, q) != nil || r.Solve(p.T(), unmixed.T()) != nil || lT.Solve(dense.Mul(r.T(), p).T(), q.T()) != nil {
				t.Fatal("a step was singular")
			}
			l = mat.DenseCopyOf(lT.T())
		}
		if direct := misfit(l, r.T(), p, q); !(math.Abs(direct-best) < 1e-6) {
			t.Errorf("%v: the misfit is %g, and alternating least squares reaches %g", shape, best, direct)
		}
	}
}

func TestWithAClusterANodeTheStatesAreTheUncompressedOnes(t *testing.T) {
	eachKind(func(what string, data *dataset.Nodes, m *model.Model) {
		if !VNG.Serves(m.Network.Model) {
			return
		}
		c := compressor(t, m, data)
		want := tablesOf(c.network.Messages(c.training.Batch(c.network, c.training.Nodes, false)))
		for _, f := range []fitted{
			c.training.fit(t.Context(), 1, Options{Method: VNG, Rank: AnyRank}),
			c.training.fit(t.Context(), 2, Options{Method: Sparse}),
			c.training.fit(t.Context(), 100, Options{Method: SVD}),
		} {
			// SVD leaves out the directions under a thousandth or so of the first.
			share := map[Method]float64{VNG: 1e-3, Sparse: 1e-5, SVD: 0.05}[f.Method]
			for i, table := range c.open(f.Bundle).(*storedMessages).tables {
				nodetest.Near(t, fmt.Sprint(what, " ", f.Method, " layer ", i), c.space.Read(table.Value), c.space.Read(want[i].Value), share)
			}
		}
	})
}
