package compress

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/nn"
)

// codesShape reads the start of the blob of codes. Each stage follows, as its number of codewords and then every node's.
func codesShape(f *frames) (rank, stages int) { return f.number(mostAxes), f.number(mostStages) }

// messageWidth is that of all that a node sends, joined.
func messageWidth(c nn.Config) (width int) {
	for _, part := range c.MessageWidths() {
		width += part
	}
	return width
}

// openCodes multiplies each codeword out to a whole message, so that a node's message is a sum of a few rows.
func (e *engine) openCodes(c contents, known, rows int) memory {
	var rank int
	var stages [][]int32
	starts := []int32{0}
	c.read("codes", func(f *frames) {
		var stageCount int
		rank, stageCount = codesShape(f)
		for range stageCount {
			count := f.number(mostWords)
			stages, starts = append(stages, f.integers(known, count)), append(starts, starts[len(stages)]+int32(count))
		}
	})
	require(rank > 0 && len(stages) > 0 && int(starts[len(stages)]) == rows, "codes")

	s, factors := new(storedMessages), slices.Repeat([]float32{1}, int(starts[1]))
	if readsDegrees(e.network) {
		var typical []float64
		c.read("degrees", func(f *frames) { typical = stepsOf(f.next(len(factors))) })
		require(slices.Min(typical) >= 1, "degrees")
		s.degrees = make([]float32, known)
		for v, code := range stages[0] {
			s.degrees[v] = float32(typical[code] - 1)
		}
		for j := range factors {
			factors[j] = 1 / folded(float32(typical[j]-1))
		}
	}
	s.spell = func(m *graph.Sparse, known int32) {
		for i, codes := range stages {
			m.Add(starts[i]+codes[known], factors[stages[0][known]])
		}
	}
	s.tables = tablesOf(e.multiplyOut(c, rows, rank, int(starts[1])))
	return s
}

// multiplyOut returns the codewords' messages. Those of the first stage take the mean, which is the basis's last row.
func (e *engine) multiplyOut(c contents, rows, rank, inFirstStage int) (parts []dense.Matrix) {
	width := messageWidth(e.network.Config())
	var words, basis []float32
	c.read("words", func(f *frames) {
		cells := f.rounded(rows, rank)
		words = make([]float32, 0, len(cells)+rows)
		for word := range slices.Chunk(cells, rank) {
			if words = append(append(words, word...), 0); len(words) <= inFirstStage*(rank+1) {
				words[len(words)-1] = 1
			}
		}
	})
	c.read("basis", func(f *frames) { basis = f.rounded(rank+1, width) })
	left, whole := e.space.Set(e.space.New(rows, rank+1), words), e.space.Set(e.space.New(rank+1, width), basis)
	defer dense.Free(left, whole)
	first := 0
	for _, w := range e.network.Config().MessageWidths() {
		right := e.space.Compute(&backend.Shift{X: whole, By: -first, Cols: w})
		parts, first = append(parts, e.space.Compute(&backend.Product{X: left, Weight: right})), first+w
		dense.Free(right)
	}
	return parts
}
