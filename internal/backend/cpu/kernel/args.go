package kernel

// The generator type-checks this file by itself to learn the layouts, so it
// has no imports and refers to no other file.

// Lanes is the multiple to which every Cols must be rounded up. With padded
// rows no kernel needs a masked or scalar tail.
const Lanes = 16

// TileRows is the number of rows that Gemm works on at once.
const TileRows = 6

// Gathers sum a long row in runs of this many entries. One running float32 sum
// over a hub's thousands of like terms would lose three digits or more.
const entriesPerRun = 128

// Constants of the dropout hash; see Activation.
const (
	rowSalt = 0x9E3779B1
	mixOne  = 0x7FEB352D
	mixTwo  = 0x846CA68B
)

// roundingBias is just under half of a bfloat16's last place, in a float32's bits.
const roundingBias = 0x7FFF

// Block is a window on a row-major matrix. Stride 0 repeats one row.
//
// A block may be Half unless its kernel says otherwise. Kernels compute in float32, and
// round what they store to the nearest. A NaN stays one; a denormal may become zero.
type Block struct {
	Data   []float32
	Stride int  // in floats
	Half   bool // each float's place holds two cells in bfloat16
}

// Entries is a run of rows of a sparse matrix. Start may begin past zero.
type Entries struct {
	Start []int32
	Index []int32
	Kind  []int32
	Coef  []float32
	Ahead []int32 // optional: for each entry, a row of Src for Gather to prefetch
}

// Activation is the elementwise function drop(leaky(Scale·x + Shift)), where
// leaky(v) = max(v, Slope·v). A cell survives dropout, multiplied by Boost, if
// a hash of its row number and its column's key is above Threshold, so a mask
// is never stored and never depends on how rows are shared among threads.
type Activation struct {
	Scale, Shift []float32
	Slope        float32
	ColumnKeys   []uint32 // nil for no dropout
	Threshold    int32
	Boost        float32
}

// Gemm sets Dst to Init + A·B for one panel of columns. A's cell (i, k) is
// A[i*ARow + k*AStep], which covers a transposed A too. Only Dst may be Half.
//
// For Set.GemmPairs, each cell of A and B is a pair of bfloat16 that follow one
// another in depth, Depth counts pairs, and two cells' product is their dot product.
type Gemm struct {
	Dst, Init, B Block
	A            []float32
	ARow, AStep  int
	Rows         int
	Cols         int // at most Set.Panel
	Depth        int // at least 1

	// While it computes, Gemm fetches into the cache what its caller needs next,
	// moving AheadStep bytes through Ahead at each depth of each tile.
	Ahead     []float32
	AheadStep int
}

// PairRows sets Dst's cell (i, j) to the pair of Src's cells (2i, j) and (2i+1, j) in
// bfloat16. An odd last row is paired with zeros. Dst is not Half, as it counts a pair as one cell.
type PairRows struct {
	Dst, Src   Block
	Rows, Cols int // of Src
}

// Copy sets Dst to Src, whose type may differ. The reference takes any Cols.
type Copy struct {
	Dst, Src   Block
	Rows, Cols int
}

// Transpose sets Dst to the transpose of Src, which is Rows × Cols. Neither is Half.
type Transpose struct {
	Dst, Src   Block
	Rows, Cols int // multiples of 8
}

// Activate sets Dst to Act(Src). They may be the same block.
type Activate struct {
	Dst, Src   Block
	Rows, Cols int
	FirstRow   int
	Act        Activation
}

// ActivateBack carries Grad, in place, from Act's output back to Scale·Src + Shift.
// It adds each column's Σ grad to Sum and Σ grad·(Src − Mean) to Cross.
type ActivateBack struct {
	Grad, Src        Block
	Rows, Cols       int
	FirstRow         int
	Act              Activation
	Mean, Sum, Cross []float32
}

// NormBack sets Dst to Scale·Grad + Count[row]·(Offset + Tilt·(Src − Mean)).
type NormBack struct {
	Dst, Grad, Src            Block
	Rows, Cols                int
	Count                     []float32
	Scale, Mean, Offset, Tilt []float32
}

// Moments sets, for each column, Sum to Σ w·(X − Pivot) and Cross to
// Σ w·(X − Pivot)·(Y − Pivot), where w is the row's Weight.
type Moments struct {
	Sum, Cross, Pivot []float32
	X, Y              Block
	Weight            []float32
	Rows, Cols        int
}

// Gather sets each row of Dst to Keep·Dst + Σ Coef·message over its entries.
// The message is Act(Src[Index]), or with Edge, leaky(Act(Src[Index]) + Edge[Kind]).
// Dst holds running sums, so it is not Half.
type Gather struct {
	Dst, Src   Block
	Rows, Cols int
	Keep       float32 // if 0, Dst is not read
	Entries    Entries
	Act        Activation // a nil Scale skips it
	Edge       Block      // optional
	EdgeSlope  float32
}

// GatherBack sets each row r of Dst to Keep·Dst plus, over its entries, the terms
// Coef·Grad[Index]·leaky′(Own[r] + Other[Kind]). A message is symmetric in its
// node and its edge, so either may be Own. Dst and OtherGrad are not Half.
type GatherBack struct {
	Dst, Grad, Own, Other Block
	Rows, Cols            int
	Keep                  float32 // if 0, Dst is not read
	Entries               Entries
	Slope                 float32
	OtherGrad             Block // optional: each term is added to row Kind
}

// Max sets each row of Dst to the largest cells of Src[Index] over its entries, and
// Winners, which is not Half, to the first Index that has each. A NaN beats all.
type Max struct {
	Dst, Winners, Src Block
	Rows, Cols        int
	Entries           Entries // at least one in each row
}

// Dots adds to cell 0 of Dst's row Kind, for each entry, the dot product of its row of Own and Other[Index].
// Dst is not Half.
type Dots struct {
	Dst, Own, Other Block
	Rows, Cols      int
	Entries         Entries
}

// Adam updates both moments from Grad + Decay·Weight, and then subtracts
// Rate·First / (√Second·RootScale + Epsilon) from Weight.
type Adam struct {
	Weight, Grad, First, Second []float32
	Cols                        int
	FirstGain, SecondGain       float32 // 1−β₁ and 1−β₂
	Rate, RootScale, Epsilon    float32
	Decay                       float32
}

// Burn runs Rounds × Set.BurnFlops operations on registers alone, to measure the processor's peak.
type Burn struct {
	Rounds int
}
