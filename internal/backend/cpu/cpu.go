// Package cpu is the backend for ordinary processors.
//
// An operation cuts its rows into blocks that fit a core's cache, and takes each
// block through its whole expression before the next. The blocks depend only on
// the shapes, and sums over blocks are taken in their order, so results do not
// depend on the number of threads.
package cpu

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// Device is the processor that the program runs on.
type Device struct{}

// Check implements backend.Device.
func (Device) Check(p backend.Precision) error {
	if p == backend.TF32 {
		return fmt.Errorf("the CPU computes in f32 or bf16, and %v needs a GPU: give --device cuda or --precision f32", p)
	}
	return nil
}

// Open implements backend.Device.
func (Device) Open(threads int, p backend.Precision) (backend.Backend, error) {
	return NewWithPrecision(threads, kernel.Usable()[0], p), nil
}

// Backend implements backend.Backend.
type Backend struct {
	kernels    *kernel.Set
	precision  backend.Precision
	paired     bool // products are in bfloat16
	team       *team
	arena      *backend.Arena
	scratch    *backend.Arena // reset by each operation
	memories   []*memory
	zeros      []float32
	ones       []float32
	pairedOnes []float32
	numbers    []int32
}

// New starts a float32 backend on the fastest kernels that the processor runs. With
// threads 0 it uses all the cores that Go may.
func New(threads int) *Backend { return NewWithKernels(threads, kernel.Usable()[0]) }

// NewWithKernels is New on a chosen instruction set.
func NewWithKernels(threads int, kernels *kernel.Set) *Backend {
	return NewWithPrecision(threads, kernels, backend.F32)
}

// NewWithPrecision is NewWithKernels at a precision that passes Device.Check.
func NewWithPrecision(threads int, kernels *kernel.Set, p backend.Precision) *Backend {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	b := &Backend{kernels: kernels, precision: p, paired: p == backend.BF16 && kernels.FastPairs, team: newTeam(threads)}
	b.arena, b.scratch = backend.NewArena(b), backend.NewArena(b)
	return b
}

// Traits implements backend.Backend.
func (b *Backend) Traits() backend.Traits {
	name := "cpu/" + b.kernels.Name
	if b.precision == backend.BF16 && !b.paired {
		name += " (which lacks bf16 products, so it saves memory but will not be faster)"
	}
	return backend.Traits{Name: name, Precision: b.precision, Builders: 1}
}

// Close implements backend.Backend.
func (b *Backend) Close() {
	b.team.stop()
	for len(b.memories) > 0 {
		b.memories[0].Free()
	}
}

// Upload implements backend.Backend.
func (b *Backend) Upload(dst backend.Matrix, src []float32) {
	to := block(dst)
	clear(to.Data)
	kernel.Reference.Copy(kernel.Copy{Dst: to, Src: kernel.Block{Data: src, Stride: dst.Cols}, Rows: dst.Rows, Cols: dst.Cols})
}

// Download implements backend.Backend.
func (b *Backend) Download(dst []float32, src backend.Matrix) {
	kernel.Reference.Copy(kernel.Copy{Dst: kernel.Block{Data: dst, Stride: src.Cols}, Src: block(src), Rows: src.Rows, Cols: src.Cols})
}

// block views a matrix; one that does not exist has nil data.
func block(m backend.Matrix) kernel.Block {
	if !m.Exists() {
		return kernel.Block{}
	}
	return kernel.Block{Data: m.Memory.(*memory).floats[m.Offset:][:m.Floats()], Stride: m.Row(0).Floats(), Half: m.Half}
}

// row returns one padded row of a float32 matrix.
func row(m backend.Matrix, i int) []float32 { return block(m).Row(i, backend.Pad(m.Cols)) }

// shape returns the rows and the padded columns of x.
func shape(x backend.Rows) (rows, cols int) {
	rows, cols = x.Shape()
	return rows, backend.Pad(cols)
}

// temporary returns scratch rows. Their stride is an odd number of cache lines,
// so that a column of them spreads over all the cache's sets.
func (b *Backend) temporary(rows, cols int) kernel.Block {
	return block(b.scratch.Matrix(rows, cols|kernel.Lanes))
}

// numbersTo returns at least 0 to last.
func (b *Backend) numbersTo(last int) []int32 {
	for len(b.numbers) <= last {
		b.numbers = append(b.numbers, int32(len(b.numbers)))
	}
	return b.numbers
}

func (b *Backend) zeroRow(cols int) []float32 { return filled(&b.zeros, 0, cols) }
func (b *Backend) oneRow(cols int) []float32  { return filled(&b.ones, 1, cols) }

func filled(kept *[]float32, value float32, n int) []float32 {
	if len(*kept) < n {
		*kept = slices.Repeat([]float32{value}, 2*n)
	}
	return (*kept)[:n]
}
