package compress

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/kmeans"
)

// Codes spend each bit where it removes the most error. One price of a bit settles the number of axes, of
// stages and of codewords, each node's codes, and how finely the codewords and the axes are rounded.

const mostStages, mostWords = 32, 4096

// The basis's rounding is shared by all nodes and never averages out, so it is finer than its plain cost asks. This, like
// the other constants of codes, was chosen on validation nodes.
const basisPrice = 0.5

// With over mostFitted nodes, the codewords are fitted to a sample. Tests lower both.
var mostFitted, fittedSample = 1 << 18, 1 << 15

// stageCells then bounds a stage's codewords × axes, since every node is compared with them all.
const stageCells = 1 << 17

// sampled goes by all the data, so that a bundle and its twin are made alike.
func (s *source) sampled() bool { return s.Data.Count > mostFitted }

// residuals is the nodes' points, less the codewords that they have been given.
type residuals struct {
	kmeans.Coder
	cells []float32
}

func (r residuals) add(stage kmeans.Clusters, sign float32) {
	for v, code := range stage.Of {
		row := r.cells[v*r.Dims:][:r.Dims]
		for k, x := range stage.Centres[int(code)*r.Dims:][:r.Dims] {
			row[k] += sign * x
		}
	}
}

func (s *source) fitCodes(ctx context.Context, price float64) (c contents, rows int) {
	a, count := s.principalAxes(ctx), len(s.Nodes)
	rank := 1
	// An axis must repay about a bit for each of its columns, and a little for each node.
	for rank < len(a.variances) && a.variances[rank] > price*max(float64(len(a.mean))/float64(count), 0.04) {
		rank++
	}
	sample, words := s.sample(count), mostWords
	if s.sampled() {
		sample, words = s.sample(fittedSample), min(mostWords, stageCells/rank)
	}
	r := residuals{Coder: kmeans.Coder{Space: s.space, Dims: rank, Price: price, Most: words, CentreBits: float64(16 + 3*rank)}}
	r.cells = s.space.Read(&backend.Shift{X: s.space.Gather(graph.Picks(count, sample, nil), s.points), Cols: rank})
	for _, v := range sample {
		r.Weights = append(r.Weights, a.weights[v])
	}
	var stages []kmeans.Clusters
	for len(stages) < mostStages {
		stopIfDone(ctx)
		stage := r.Fit(r.cells, s.seed()+uint64(len(stages)))
		if stage.Count == 1 && stages != nil {
			break
		}
		r.add(stage, -1)
		stages = append(stages, stage)
	}
	// Each stage was fitted before the later ones were known.
	for i := range stages {
		if stopIfDone(ctx); len(stages) > 1 {
			r.add(stages[i], 1)
			stages[i] = r.Refit(r.cells, stages[i])
			r.add(stages[i], -1)
		}
	}
	if len(sample) < count {
		r.Encode(stages, s.points, a.weights)
	}
	for i := range stages {
		stages[i].SortBySize() // the two bytes of a code are then nearly independent, and may be coded apart
	}
	return s.writeCodes(stages, rank, price)
}

func (s *source) writeCodes(stages []kmeans.Clusters, rank int, price float64) (c contents, rows int) {
	a, c := s.axes, newContents()
	codes := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(rank)), uint64(len(stages)))
	var words []float32
	var wordSteps []float64
	energies := make([]float64, rank) // that the codewords carry along each axis
	for _, stage := range stages {
		codes = appendIntegers(binary.AppendUvarint(codes, uint64(stage.Count)), stage.Of)
		for j, weight := range stage.Weights(a.weights) {
			wordSteps = append(wordSteps, worthwhileStep(price, weight))
			for k, x := range stage.Centres[j*rank:][:rank] {
				energies[k] += weight * float64(x*x)
			}
		}
		words = append(words, stage.Centres...)
	}
	c.blobs["codes"], c.blobs["words"] = codes, appendRounded(nil, words, wordSteps, slices.Repeat([]float64{1}, rank))

	var axisSteps, columnSteps []float64
	for _, energy := range append(energies, float64(len(s.Nodes))) {
		axisSteps = append(axisSteps, worthwhileStep(price*basisPrice, energy))
	}
	for _, cost := range a.costs {
		columnSteps = append(columnSteps, 1/math.Sqrt(cost))
	}
	basis := dense.Cells(a.basis.Slice(0, rank, 0, len(a.mean)))
	for _, x := range a.mean {
		basis = append(basis, float32(x))
	}
	c.blobs["basis"] = appendRounded(nil, basis, axisSteps, columnSteps)
	if readsDegrees(s.network) {
		c.blobs["degrees"] = appendFrame(nil, s.typicalDegrees(stages[0]))
	}
	return c, len(wordSteps)
}

// typicalDegrees returns one more than the degree of each cluster's members, as a weighted geometric mean.
func (s *source) typicalDegrees(c kmeans.Clusters) []byte {
	logs, typical := make([]float64, c.Count), make([]byte, c.Count)
	for v, j := range c.Of {
		logs[j] += float64(s.axes.weights[v]) * math.Log1p(float64(s.Edges.Degree(int32(v))))
	}
	for j, weight := range c.Weights(s.axes.weights) {
		typical[j] = stepByte(math.Exp(logs[j] / weight))
	}
	return typical
}
