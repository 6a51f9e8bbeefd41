package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/nodetest"
)

const dims = 5

// blobs puts row i in blob i%count, far from the other blobs.
func blobs(rows, count int, spread float64) (cells, weights []float32) {
	rng := rand.New(rand.NewPCG(1, 0))
	for i := range rows {
		centre := rand.New(rand.NewPCG(uint64(i%count), 1))
		for range dims {
			cells = append(cells, float32(centre.NormFloat64()+spread*rng.NormFloat64()))
		}
		weights = append(weights, 0.1+rng.Float32())
	}
	return cells, weights
}

func fit(t *testing.T, device backend.Backend, cells, weights []float32, k int) Clusters {
	defer device.Close()
	space := dense.NewSpace(device)
	c := Fit(t.Context(), space, space.Set(space.New(len(weights), dims), cells), weights, k, 0)
	means, totals := make([]float32, c.Count*dims), c.Weights(weights)
	for i, j := range c.Of {
		for d, x := range cells[i*dims:][:dims] {
			means[int(j)*dims+d] += x * weights[i] / float32(totals[j])
		}
	}
	if nodetest.Near(t, "centres", c.Centres, means, 1e-5); slices.Contains(c.Sizes(), 0) {
		t.Error("a cluster is empty")
	}
	return c
}

func expectBlobs(t *testing.T, device backend.Backend) {
	const count = 7
	cells, weights := blobs(500, count, 0.02)
	c := fit(t, device, cells, weights, count)
	for i, j := range c.Of {
		if c.Count != count || j != c.Of[i%count] {
			t.Fatalf("of %d clusters, row %d is in %d, and the first of its blob in %d", c.Count, i, j, c.Of[i%count])
		}
	}
}

func TestBlobsAreFound(t *testing.T)         { expectBlobs(t, cpu.New(0)) }
func TestBlobsAreFoundOnTheGPU(t *testing.T) { expectBlobs(t, gputest.Open(t, backend.F32)) }

func TestTheNumberOfClusters(t *testing.T) {
	for _, c := range []struct {
		rows, blobs int
		spread      float64
		k, want     int
	}{{40, 1, 0, 6, 1}, {40, 3, 0, 6, 3}, {4, 4, 1, 6, 4}, {300, 2, 1, 200, 200}, {6000, 9, 1, mostAtOnce + 100, mostAtOnce + 100}, {3000, 1, 0, 2500, 1}} {
		cells, weights := blobs(c.rows, c.blobs, c.spread)
		if got := fit(t, cpu.New(0), cells, weights, c.k).Count; got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestACoderSpendsBitsOnlyWhereTheyPay(t *testing.T) {
	device := cpu.New(0)
	defer device.Close()
	cells, weights := blobs(2000, 8, 0.02)
	coder := Coder{Space: dense.NewSpace(device), Dims: dims, Weights: weights, CentreBits: 40, Most: 64}
	for price, want := range map[float64]int{100: 1, 0.01: 8, 1e-7: 64} {
		coder.Price = price
		if got := coder.Fit(cells, 0).Count; math.Abs(math.Log2(float64(got)/float64(want))) > 0.6 {
			t.Errorf("at %g a bit there are %d clusters, want about %d", price, got, want)
		}
	}
}

func expectCheapestCodes(t *testing.T, device backend.Backend) {
	defer device.Close()
	const sample, used = 300, dims - 1
	cells, weights := blobs(1000, 8, 0.3)
	space := dense.NewSpace(device)
	coder, x := Coder{Space: space, Dims: used, Weights: weights[:sample], Price: 0.05, Most: 16}, space.Set(space.New(len(weights), dims), cells)
	left := space.Read(&backend.Shift{X: x, Cols: used})
	stages := []Clusters{coder.Fit(left[:sample*used], 0), coder.Fit(left[used:][:sample*used], 1)}
	fitted := slices.Clone(stages)
	coder.Encode(stages, x, weights)
	for i, stage := range fitted {
		for v, code := range stages[i].Of {
			row, costs := left[v*used:][:used], make([]float64, stage.Count)
			for j, size := range stage.Sizes() {
				costs[j] = coder.Price * math.Log2(sample/float64(size))
				for d, x := range row {
					costs[j] += float64(weights[v]) * math.Pow(float64(x-stage.Centres[j*used+d]), 2)
				}
			}
			if len(stages[i].Of) != len(weights) || !(costs[code] < slices.Min(costs)+1e-4) {
				t.Fatalf("stage %d: row %d has the code %d, and the costs are %.3f", i, v, code, costs)
			}
			for d := range row {
				row[d] -= stage.Centres[int(code)*used+d]
			}
		}
	}
}

func TestEachRowGetsItsCheapestCodes(t *testing.T) { expectCheapestCodes(t, cpu.New(0)) }
func TestEachRowGetsItsCheapestCodesOnTheGPU(t *testing.T) {
	expectCheapestCodes(t, gputest.Open(t, backend.F32))
}
