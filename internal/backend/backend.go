// Package backend is the boundary between models and the device that runs them.
//
// Memory is opaque. Operations are coarse, take effect in the order of their
// calls, and need not have finished when they return; only Download waits. Their
// inputs are expressions (see Rows), which a device may fuse or compute step by step.
//
// Every result is a function of the arguments and the hardware alone, never of
// the number of threads or of timing. A Backend serves one goroutine at a time.
package backend

import (
	"math"

	"github.com/graphfold/graphfold/graph"
)

// Backend is a device at work. Every destination and gradient is overwritten, unless
// a Sink says otherwise. Its methods panic with a Failure if the device fails.
type Backend interface {
	Traits() Traits
	// Alloc returns zeroed memory.
	Alloc(floats int) Memory
	// Arena returns the memory for passes. Operations may borrow from it while they run.
	Arena() *Arena
	// PeakBytes returns the most memory that matrices and wiring have taken.
	PeakBytes() int
	// Close stops the device and frees all its memory.
	Close()

	NewWiring() Wiring
	// Use makes w the source of all sparse matrices and counts, until the next Use.
	Use(w Wiring)

	// Upload and Download copy a matrix from and to unpadded rows on the host.
	Upload(dst Matrix, src []float32)
	Download(dst []float32, src Matrix)

	// Store computes x. If that is a NormGradient, dst may be its Grad.
	Store(dst Matrix, x Rows)
	// StoreAndFit computes x, sets norm.Affine from its statistics, in which
	// row i stands for count[i] rows, and moves the running statistics toward them.
	StoreAndFit(dst Matrix, x Rows, count []float32, norm Norm)
	// Freeze sets norm.Affine from the running statistics.
	Freeze(norm Norm)

	// ProductBack takes the gradient of p and finds those of its parts. A bias or x that
	// is not wanted is the zero value. If grad is a NormGradient, its Grad is used up.
	ProductBack(p *Product, grad Rows, weight, bias Matrix, x Sink)
	// GatherBack does the same for g. Edge and eps are set where g has them.
	GatherBack(g *Gather, grad, edge, eps Matrix, x Sink)
	// WeightsBack finds the gradient of g's Weights.
	WeightsBack(g *Gather, grad Matrix, weights Sink)
	// PassBack hands the gradient of x, which must be Gatherable, to its sink. Of a Matrix it reads only the shape.
	PassBack(x Rows, grad Matrix, to Sink)

	// Softmax takes a score for each of in's entries, and sets each one's weight to
	// Coef·exp(scale·score) over the sum of that in its row. Both have one column.
	Softmax(weights Matrix, scores Rows, in *graph.Sparse, scale float32)
	// SoftmaxBack turns grad, in place, from the weights' gradient into the scores'.
	SoftmaxBack(grad, weights Matrix, in *graph.Sparse, scale float32)

	// Max sets each row of dst to the largest cells among the rows of x that in lists for it,
	// at least one and none twice. Winners, in float32, receives the first such row's number.
	Max(dst, winners, x Matrix, in *graph.Sparse)
	// MaxBack sets x to the gradient of Max's input.
	MaxBack(x, grad, winners Matrix, in *graph.Sparse)

	// Largest sets each row of dst, which has two float32 columns, to the largest cell
	// in that row of x, and to a column that holds it. Of equal cells, any may be chosen.
	Largest(dst Matrix, x Rows)

	// Loss sets the one cell of total to scale times the sum of the losses of
	// all labels that are not NaN, and grad to its gradient. Only grad may be Half.
	Loss(kind Loss, total, grad, outputs Matrix, labels Labels, scale float32)
	// Adam takes one step on matrices of one row.
	Adam(weight, grad, first, second Matrix, step AdamStep)
}

// Traits is what a backend's callers need to know of it.
type Traits struct {
	Name      string // for a person
	Precision Precision
	Builders  int  // how many batches are to be built at once, to keep it fed
	Bytes     int  // its own memory; 0 if it uses the host's
	Forgets   bool // its memory is dearer than its products, so a pass should keep less and recompute it
}

// Memory is a run of floats on a device.
type Memory interface{ Free() }

// MaxRows is the most rows of Max's x, which a float32 can number.
const MaxRows = 1 << 24

// Norm is a batch normalisation. All but Affine have one row.
type Norm struct {
	Weight, Bias   Matrix
	Mean, Variance Matrix // running statistics
	Affine         Matrix // AffineRows rows
	// Omitted is an optional bias that was left out of x, since the normalisation
	// would take it away. It still joins the running mean.
	Omitted Matrix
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
	AffineShare // 1 over the sum of the counts
	AffineRows
)

// Sink says where the gradient of an operation's input goes. If that input is an
// Activation of a Matrix, the gradient is carried on through its dropout and
// its slope, to the output of its affine map.
type Sink struct {
	Grad Matrix
	// Add keeps what other readers have left in Grad. The input must then be a Matrix.
	Add bool
	// Weight and Bias are wanted if there is such an affine map. They receive the
	// gradients of the Norm that set it: Σ grad·(x − mean)/deviation, and Σ grad.
	Weight, Bias Matrix
}

// Loss is a loss function.
type Loss int

// The loss functions.
const (
	BinaryCrossEntropy Loss = iota // on logits, with a label from 0 to 1 for each
	CrossEntropy                   // on a row of logits, with one class number
	SquaredError
)

// Labels is what outputs are held to. Its matrices have one shape, and all but Values are optional.
type Labels struct {
	Values  Matrix
	Weights Matrix // each multiplies its label's loss
	// Sides is for SquaredError. Where it is negative any output below the value has no loss, and where positive any above.
	Sides Matrix
}

// AdamStep holds Adam's settings for one step.
type AdamStep struct {
	Number                      int // from 1
	Rate, Beta1, Beta2, Epsilon float64
	Decay                       float64 // this times a weight joins its gradient
}

// Corrected returns the rate, and the factor on the second moment's root, that undo the moments' start at zero.
func (s AdamStep) Corrected() (rate, rootScale float32) {
	unbiased := func(beta float64) float64 { return 1 / (1 - math.Pow(beta, float64(s.Number))) }
	return float32(s.Rate * unbiased(s.Beta1)), float32(math.Sqrt(unbiased(s.Beta2)))
}
