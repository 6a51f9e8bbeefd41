package kernel

// Each kernel takes one of these structs, and has its name. The generator writes
// them, and the constants, into args.h.

// All lists the kernels, by their arguments.
var All = []any{
	Import{}, Export{}, Activate{}, Shift{}, Carry{}, NormBack{}, Moments{}, Fit{}, Freeze{},
	Totals{}, Gather{}, GatherBack{}, Softmax{}, SoftmaxBack{}, Dots{}, Max{}, MaxBack{},
	Largest{}, RowLosses{}, Adam{},
}

// Threads is the size of every block. A thread owns four columns, so threads side
// by side in x cover a tile of columns, and those in y, called lanes, take different rows.
const Threads = 384

// SlotBytes is the shared memory in which each thread of a block has four floats.
const SlotBytes = 16 * Threads

// Addresses on the card. Zero stands for something optional that is absent.
type (
	Cells   uint64
	Floats  uint64
	Ints    uint64
	Entries uint64
	Tasks   uint64
)

// Matrix is rows of float32 or of bfloat16.
type Matrix struct {
	Data     Cells
	RowBytes uint32 // which may wrap where there is only one row
	Half     int32
}

// Size is the rows and the padded columns that a kernel works on.
type Size struct{ Rows, Cols int32 }

// Activation is drop(leaky(Scale·x + Shift)), where leaky(v) = max(v, Slope·v). A cell
// survives dropout, multiplied by Boost, if a hash of Key and its place is at least Threshold.
type Activation struct {
	Affine    Floats // optional; see backend.AffineRows
	Key       uint64
	Threshold uint32
	Boost     float32
	Slope     float32
}

// Import sets Count cells of Dst, from the cell First of its unpadded rows, and zeroes the padding after them.
type Import struct {
	Dst         Matrix
	Src         Floats
	First       int64
	Count, Cols int32
}

// Export is the reverse of Import.
type Export struct {
	Dst         Floats
	Src         Matrix
	First       int64
	Count, Cols int32
}

// Kernels with an Add field add to their Dst if it is 1.

// Activate sets Dst to Act(Src + Bias). They may be the same matrix.
type Activate struct {
	Dst, Src Matrix
	Bias     Floats // optional
	Act      Activation
	Size     Size
	Add      int32
}

// Shift sets Dst to a backend.Shift of Src, whose cells land in the columns from First to End.
type Shift struct {
	Dst, Src            Matrix
	Size                Size
	By, First, End, Add int32
}

// Sums over rows take two kernels, so that their order is fixed with no atomics. In the
// first, each block writes its share of some quantities: blocks × quantities × columns.

// Carry takes Grad from Act's output back to its affine map's, in Dst, which may be Grad.
// With such a map, it shares the quantities Σ grad and Σ grad·(Src − mean).
type Carry struct {
	Dst, Grad, Src Matrix
	Act            Activation
	Shares         Floats
	Size           Size
}

// NormBack sets Dst, which may be Grad, to a backend.NormGradient.
type NormBack struct {
	Dst, Grad, Src              Matrix
	Count, Affine, Weight, Bias Floats
	Slope                       float32
	Size                        Size
}

// Moments shares Σ X. With Count, it shares Σ w·d, Σ w·d² and Σ w instead, where w
// is a row's count and d its distance from the first row.
type Moments struct {
	X             Matrix
	Count, Shares Floats
	Size          Size
}

// Norm is a backend.Norm.
type Norm struct{ Weight, Bias, Mean, Variance, Affine Floats }

// Fit adds up the shares of Moments and sets the Norm. Omitted joins the running mean alone.
type Fit struct {
	X               Matrix
	Shares, Omitted Floats
	Norm            Norm
	Blocks          int32
	Size            Size
}

// Freeze sets the Norm's affine map from its running statistics.
type Freeze struct {
	Norm Norm
	Cols int32
}

// Totals adds up shares. The first quantity goes to Bias, the second to Weight after a
// division by Affine's deviation, and the rest to the rows of Table. Scalar receives Scale
// times the sum of Terms. Every destination is optional.
type Totals struct {
	Shares, Bias, Weight, Affine Floats
	Table                        Matrix
	Blocks, Quantities, Cols     int32
	Scalar, Terms                Floats
	TermCount                    int32
	Scale                        float32
}

// Entry is a term of a row's sum.
type Entry struct {
	Index int32
	Coef  float32
	Tag   uint32 // its kind, above the flags
}

// An Entry's flags.
const (
	TagLast  = 1 // it ends its row
	TagSelf  = 2 // it comes from a gather's Self
	TagEmpty = 4 // it only holds the place of a row with no entries
	TagBits  = 3
)

// Task is a stretch of entries: a run of whole rows from Row on, for one lane, or a hub, one long row for a whole block.
type Task struct{ First, End, Row int32 }

// Wiring is a sparse matrix, cut into tasks of about equal length.
type Wiring struct {
	Entries            Entries
	Runs, Hubs         Tasks
	RunCount, HubCount int32
}

// Message is how a backend.Gather makes its terms from the rows of X.
type Message struct {
	X            Matrix
	Act          Activation
	Edge         Matrix // optional
	Eps, Weights Floats // optional
	Slope        float32
}

// Gather sets Dst to a backend.Gather.
type Gather struct {
	Dst     Matrix
	Message Message
	Wiring  Wiring
	Size    Size
	Add     int32
}

// GatherBack takes the transposed wiring, and sets Dst to the gradient of the
// message's X, carried as by Carry. It shares Carry's two quantities and then the gradients
// of Kinds edges. Each block leaves a term of Eps's gradient in EpsTerms.
type GatherBack struct {
	Dst, Grad        Matrix
	Message          Message
	Wiring           Wiring
	Shares, EpsTerms Floats
	Kinds, Add       int32
	Size             Size
}

// Segments is a sparse matrix as attention reads it: where each row starts, and each entry's row, column and coefficient.
type Segments struct {
	Start, Row, Index Ints
	Coef              Floats
	Rows, Entries     int32
}

// Softmax is backend.Backend's, with a thread for each row.
type Softmax struct {
	Weights, Scores Floats
	In              Segments
	Scale           float32
}

// SoftmaxBack is its gradient.
type SoftmaxBack struct {
	Grad, Weights Floats
	In            Segments
	Scale         float32
}

// Dots sets each entry's row of Dst to the dot product of its row of Grad and its column's of X. A lane takes an entry.
type Dots struct {
	Dst       Floats
	Grad, X   Matrix
	In        Segments
	Cols, Add int32
}

// Max is backend.Backend's.
type Max struct {
	Dst, Winners, X Matrix
	In              Segments
	Size            Size
}

// MaxBack takes the transposed wiring, and sets Dst to the gradient of Max's X.
type MaxBack struct {
	Dst, Grad, Winners Matrix
	Wiring             Wiring
	Size               Size
}

// Largest is backend.Backend's, with a block for each row.
type Largest struct {
	Dst, X Matrix
	Cols   int32
}

// RowLosses gives a block to each row, and sets its loss and Scale times its gradient.
type RowLosses struct {
	Grad, Outputs, Labels Matrix
	Weights, Sides        Matrix // optional; see backend.Labels
	Losses                Floats
	Kind, Cols            int32
	Scale                 float32
}

// Adam updates both moments from Grad + Decay·Weight, and then subtracts Rate·First / (√Second·RootScale + Epsilon)
// from Weight. If there is a Rounded, it receives the new weights too.
type Adam struct {
	Weight, Grad, First, Second, Rounded Matrix
	Cols                                 int32
	FirstGain, SecondGain                float32 // 1−β₁ and 1−β₂
	Rate, RootScale, Epsilon, Decay      float32
}
