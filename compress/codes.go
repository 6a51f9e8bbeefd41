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

const mostStages = 32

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
	a, count := s.principalAxes(), len(s.Nodes)
	rank := 1
	for rank < len(a.variances) && a.variances[rank]*float64(count) > price*Tune["axis"]*float64(len(a.mean)) && a.variances[rank] > price*Tune["min"] {
		rank++
	}
	r := residuals{Coder: kmeans.Coder{Space: s.space, Dims: rank, Weights: a.weights, Price: price, CentreBits: 16 + Tune["cb"]*float64(rank)}}
	for point := range slices.Chunk(a.points, len(a.variances)) {
		r.cells = append(r.cells, point[:rank]...)
	}
	var stages []kmeans.Clusters
	for len(stages) < int(Tune["stages"]) {
		stopIfDone(ctx)
		stage := r.Fit(r.cells, s.seed()+uint64(len(stages)))
		if stage.Count == 1 && stages != nil {
			break
		}
		r.add(stage, -1)
		stages = append(stages, stage)
	}
	// Each stage was fitted before the later ones were known.
	for range int(Tune["passes"]) * min(len(stages)-1, 1) {
		for i := range stages {
			stopIfDone(ctx)
			r.add(stages[i], 1)
			stages[i] = r.Refit(r.cells, stages[i])
			r.add(stages[i], -1)
		}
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
		symbols := make([]byte, len(stage.Of))
		for v, code := range stage.Of {
			symbols[v] = byte(code)
		}
		codes = appendFrame(binary.AppendUvarint(codes, uint64(stage.Count)), symbols)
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
		axisSteps = append(axisSteps, worthwhileStep(price*Tune["fine"], energy))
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
	if Tune["deg"] > 0 {
		delete(c.blobs, "degrees")
		s.withDegrees(c)
	}
	return c, len(wordSteps)
}

// typicalDegrees returns one more than the degree of each cluster's members, as a weighted geometric mean.
// A node's own degree is folded into its message. This one only says how far a request's edges weaken that.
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

// openCodes multiplies each codeword out to a whole message, so that a node's message is a sum of a few rows.
func (e *engine) openCodes(c contents, known, rows int) memory {
	var rank int
	var stages [][]byte
	starts := []int32{0}
	c.read("codes", func(f *frames) {
		rank = f.number(mostAxes)
		for range f.number(mostStages) {
			count, symbols := f.number(kmeans.MaxCodes), f.next(known)
			require(int(slices.Max(symbols)) < count, "codes")
			stages, starts = append(stages, symbols), append(starts, starts[len(stages)]+int32(count))
		}
	})
	require(rank > 0 && len(stages) > 0 && int(starts[len(stages)]) == rows, "codes")

	s, factors := new(storedMessages), slices.Repeat([]float32{1}, int(starts[1]))
	if readsDegrees(e.network) && Tune["deg"] > 0 {
		s.degrees = c.degrees(known)
	} else if readsDegrees(e.network) {
		var typical []float64
		c.read("degrees", func(f *frames) { typical = stepsOf(f.next(len(factors))) })
		for _, code := range stages[0] {
			s.degrees = append(s.degrees, float32(typical[code]-1))
		}
		for j := range factors {
			factors[j] = float32(math.Sqrt(typical[j]))
		}
	}
	s.spell = func(m *graph.Sparse, known int32) {
		for i, symbols := range stages {
			f := factors[stages[0][known]]
			if Tune["deg"] > 0 && s.degrees != nil {
				f = float32(math.Sqrt(float64(s.degrees[known] + 1)))
			}
			m.Add(starts[i]+int32(symbols[known]), f)
		}
	}
	s.tables = tablesOf(e.multiplyOut(c, rows, rank, int(starts[1])))
	return s
}

// multiplyOut returns the codewords' messages. Those of the first stage take the mean, which is the basis's last row.
func (e *engine) multiplyOut(c contents, rows, rank, inFirstStage int) (parts []dense.Matrix) {
	widths, width := e.network.Config().MessageWidths(), 0
	for _, w := range widths {
		width += w
	}
	var words, basis []float32
	c.read("words", func(f *frames) {
		for word := range slices.Chunk(f.rounded(rows, rank), rank) {
			if words = append(append(words, word...), 0); len(words) <= inFirstStage*(rank+1) {
				words[len(words)-1] = 1
			}
		}
	})
	c.read("basis", func(f *frames) { basis = f.rounded(rank+1, width) })
	left, right := e.space.Set(e.space.New(rows, rank+1), words), e.space.Set(e.space.New(rank+1, width), basis)
	whole := e.space.Compute(&backend.Product{X: left, Weight: right})
	defer dense.Free(left, right, whole)
	first := 0
	for _, w := range widths {
		parts, first = append(parts, e.space.Compute(&backend.Shift{X: whole, By: -first, Cols: w})), first+w
	}
	return parts
}
