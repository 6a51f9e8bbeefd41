package compress

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/nn"
)

// contents is what a bundle keeps of its graph, as its file holds it. Every
// measurement goes through it, so that what is reported is what is written.
// Its readers panic with a backend.Failure on what is missing or malformed.
type contents struct {
	tensors map[string]tensorfile.Tensor
	blobs   map[string][]byte
}

func newContents() contents { return contents{map[string]tensorfile.Tensor{}, map[string][]byte{}} }

func require(ok bool, name string) {
	if !ok {
		panic(backend.Failure{Err: fmt.Errorf("the bundle's tensor %s%s is missing or malformed", graphPrefix, name)})
	}
}

// requireNumbered stops at a matrix whose cells a graph.Sparse cannot number.
func requireNumbered(rows, cols int) {
	if rows*cols > math.MaxInt32 {
		panic(backend.Failure{Err: fmt.Errorf("the method needs a matrix of %d × %d cells, over the limit of %d; use codes", rows, cols, math.MaxInt32)})
	}
}

func (c contents) has(name string) bool {
	_, tensor := c.tensors[name]
	_, blob := c.blobs[name]
	return tensor || blob
}

func (c contents) bytes() (total int) {
	for _, tensor := range c.tensors {
		total += 4 * len(tensor.Data)
	}
	for _, blob := range c.blobs {
		total += len(blob)
	}
	return total
}

// read hands a blob's frames to use.
func (c contents) read(name string, use func(*frames)) {
	f := &frames{rest: c.blobs[name]}
	use(f)
	require(f.err == nil && len(f.rest) == 0, name)
}

func (c contents) putFloats(name string, cells []float32, shape ...int) {
	c.tensors[name] = tensorfile.Tensor{Shape: shape, Data: cells}
}

func (c contents) floats(name string, shape ...int) []float32 {
	require(slices.Equal(c.tensors[name].Shape, shape) && nn.AllFinite(c.tensors[name].Data), name)
	return c.tensors[name].Data
}

func (c contents) putIntegers(name string, values []int32) {
	c.blobs[name] = appendIntegers(nil, values)
}

func (c contents) integers(name string, count, end int) (values []int32) {
	c.read(name, func(f *frames) { values = f.integers(count, end) })
	return values
}

// putDegrees codes them if they are whole numbers, as they are where edges have no weights.
func (c contents) putDegrees(edges *graph.Adjacency) {
	if edges.Weight != nil {
		c.putFloats("degrees", edges.Degrees, edges.Nodes())
		return
	}
	whole := make([]int32, edges.Nodes())
	for v, degree := range edges.Degrees {
		whole[v] = int32(degree)
	}
	c.putIntegers("degrees", whole)
}

func (c contents) degrees(count int) []float32 {
	if c.blobs["degrees"] == nil {
		return c.floats("degrees", count)
	}
	degrees := make([]float32, count)
	for v, degree := range c.integers("degrees", count, math.MaxInt32) {
		degrees[v] = float32(degree)
	}
	return degrees
}

// putSparse writes 32-bit compressed rows: their starts and then the columns, and apart from them any coefficients.
func (c contents) putSparse(name string, m *graph.Sparse) {
	blob := make([]byte, 0, 4*(len(m.Start)+len(m.Index)))
	for _, numbers := range [][]int32{m.Start, m.Index} {
		for _, n := range numbers {
			blob = binary.LittleEndian.AppendUint32(blob, uint32(n))
		}
	}
	if c.blobs[name] = blob; m.Coef != nil {
		c.putFloats(name+".values", m.Coef, len(m.Coef))
	}
}

func (c contents) sparse(name string, rows, cols int) *graph.Sparse {
	blob := c.blobs[name]
	require(len(blob)%4 == 0 && len(blob)/4 > rows, name)
	numbers := make([]int32, len(blob)/4)
	for i := range numbers {
		numbers[i] = int32(binary.LittleEndian.Uint32(blob[4*i:]))
	}
	m := &graph.Sparse{Cols: cols, Start: numbers[:rows+1], Index: numbers[rows+1:]}
	require(m.Start[0] == 0 && slices.IsSorted(m.Start) && int(m.Start[rows]) == len(m.Index) &&
		!slices.ContainsFunc(m.Index, func(col int32) bool { return col < 0 || int(col) >= cols }), name)
	if c.has(name + ".values") {
		m.Coef = c.floats(name+".values", len(m.Index))
	}
	return m
}

func (c contents) putDense(name string, m mat.Matrix) {
	rows, cols := m.Dims()
	c.putFloats(name, dense.Cells(m), rows, cols)
}

// putFactors writes their product, if that is smaller.
func (c contents) putFactors(name string, left, right mat.Matrix) {
	rows, rank := left.Dims()
	if _, cols := right.Dims(); rows*cols <= rank*(rows+cols) {
		c.putDense(name, dense.Mul(left, right))
		return
	}
	c.putDense(name+".left", left)
	c.putDense(name+".right", right)
}

// factors reads a matrix that is dense, sparse, or the product of NAME.left and NAME.right. Right is nil unless it is a product.
func (c contents) factors(name string, rows, cols int) (left, right *graph.Sparse) {
	whole := func(name string, rows, cols int) *graph.Sparse {
		cells := c.floats(name, rows, cols)
		requireNumbered(rows, cols)
		return graph.Dense(rows, cols, cells)
	}
	if shape := c.tensors[name+".left"].Shape; len(shape) == 2 {
		rank := shape[1]
		require(rank > 0 && rank <= min(rows, cols), name)
		return whole(name+".left", rows, rank), whole(name+".right", rank, cols)
	}
	if c.blobs[name] == nil {
		return whole(name, rows, cols), nil
	}
	left = c.sparse(name, rows, cols)
	require(len(left.Coef) == len(left.Index), name)
	return left, nil
}
