// Package backend is the boundary between models and the device that runs them.
//
// It is drawn so that a GPU fits behind it. Memory is opaque. Operations are
// coarse, take effect in the order of their calls, and need not have finished
// when they return; only Download waits. Their inputs are expressions (see
// Rows), which a device may fuse or compute step by step. Wiring (graph.Sparse,
// row counts) is passed as host data that stays unchanged until the next Download.
//
// Every result is a function of the arguments alone, never of the number of
// threads. A Backend serves one goroutine at a time.
package backend

import "fmt"

// Backend is a device. Every destination and gradient is overwritten, not added to.
type Backend interface {
	// Name describes the device to a person.
	Name() string
	// Alloc returns zeroed memory. It panics with OutOfMemory if there is none.
	Alloc(floats int) Memory
	// Close stops the device and frees all its memory.
	Close()

	// Upload and Download copy a matrix from and to unpadded rows on the host.
	Upload(dst Matrix, src []float32)
	Download(dst []float32, src Matrix)

	// Store computes x.
	Store(dst Matrix, x Rows)
	// StoreAndFit computes x, sets norm.Affine from its statistics, in which
	// row i stands for count[i] rows, and moves the running statistics toward them.
	StoreAndFit(dst Matrix, x Rows, count []float32, norm Norm)
	// Freeze sets norm.Affine from the running statistics.
	Freeze(norm Norm)

	// ProductBack takes the gradient of p and finds those of its parts. A bias
	// or x that is not wanted is the zero value.
	ProductBack(p *Product, grad Rows, weight, bias Matrix, x Sink)
	// GatherBack does the same for g. Edge and eps are set where g has them.
	GatherBack(g *Gather, grad, edge, eps Matrix, x Sink)
	// NormBack turns the Sums that a Sink left, in place, into the Correction of
	// a NormGradient, and finds the gradients of norm's weight and bias.
	NormBack(norm Norm, count []float32, sums, weight, bias Matrix)

	// Loss sets the one cell of total to scale times the sum of the losses of
	// all labels that are not NaN, and grad to its gradient.
	Loss(kind Loss, total, grad, outputs, labels Matrix, scale float32)
	// Adam takes one step on matrices of one row.
	Adam(weight, grad, first, second Matrix, step AdamStep)
}

// Memory is a run of floats on a device.
type Memory interface{ Free() }

// Norm is a batch normalisation. Its first four matrices have one row.
type Norm struct {
	Weight, Bias   Matrix
	Mean, Variance Matrix // running statistics
	Affine         Matrix // AffineRows rows
}

// The constants of batch normalisation, as in PyTorch.
const (
	NormEpsilon  = 1e-5
	NormMomentum = 0.1
)

// The rows of an affine map that normalises: y = x·scale + shift.
const (
	AffineScale = iota
	AffineShift
	AffineMean
	AffineInverseDeviation
	AffineRows
)

// Sink says where the gradient of an operation's input goes. If that input is an
// Activation of a Matrix, the gradient is carried on through its dropout and
// its slope, to the output of its affine map.
type Sink struct {
	Grad Matrix
	// Sums is wanted if there is such an affine map. Its two rows receive
	// Σ grad and Σ grad·(x − mean).
	Sums Matrix
}

// Loss is a loss function.
type Loss int

// The loss functions.
const (
	BinaryCrossEntropy Loss = iota // on logits, with a label from 0 to 1 for each
	CrossEntropy                   // on a row of logits, with one class number
	SquaredError
)

// AdamStep holds Adam's settings for one step.
type AdamStep struct {
	Number                      int // from 1
	Rate, Beta1, Beta2, Epsilon float64
}

// OutOfMemory is the panic of a failed Alloc. It is the only failure that an
// operation can meet, so it unwinds to Recover and operations return no errors.
type OutOfMemory struct {
	Bytes int
	Cause error
}

func (e OutOfMemory) Error() string {
	return fmt.Sprintf("no memory for %d MB more (%v); try a smaller batch or model", e.Bytes/1e6, e.Cause)
}

// Recover, when deferred, turns an OutOfMemory panic into *err.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case OutOfMemory:
		*err = cause
	default:
		panic(cause)
	}
}
