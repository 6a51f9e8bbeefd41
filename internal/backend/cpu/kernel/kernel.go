// Package kernel holds the CPU backend's inner loops: a plain Go reference, and
// AVX2, AVX-512 and NEON versions that one generator writes. Kernels run on one thread
// and never allocate. The assembly checks no bounds.
package kernel

//go:generate go run -C _gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel
//go:generate go run -C _gen . -arm64 -out ../kernels_arm64.s -stubs ../kernels_arm64.go -pkg kernel

// Set is the kernels of one instruction set. Each is documented on its argument.
type Set struct {
	Name      string
	Panel     int // the most columns that Gemm takes
	BurnFlops int

	Gemm         func(Gemm)
	Copy         func(Copy)
	Transpose    func(Transpose)
	Activate     func(Activate)
	ActivateBack func(ActivateBack)
	NormBack     func(NormBack)
	Moments      func(Moments)
	Gather       func(Gather)
	GatherBack   func(GatherBack)
	Max          func(Max)
	Dots         func(Dots)
	Adam         func(Adam)
	Burn         func(Burn)

	// FastPairs says that GemmPairs outruns Gemm. Vector sets without it lack these kernels.
	FastPairs bool
	GemmPairs func(Gemm)
	PairRows  func(PairRows)
}

// TransposeAny is Transpose for any size. The set does the whole squares, and the reference the rims.
func (s *Set) TransposeAny(dst, src Block, rows, cols int) {
	part := func(set *Set, top, bottom, left, right int) {
		if top < bottom && left < right {
			set.Transpose(Transpose{Dst: dst.At(left, top), Src: src.At(top, left), Rows: bottom - top, Cols: right - left})
		}
	}
	wholeRows, wholeCols := rows&^7, cols&^7
	part(s, 0, wholeRows, 0, wholeCols)
	part(&Reference, 0, wholeRows, wholeCols, cols)
	part(&Reference, wholeRows, rows, 0, cols)
}

// Usable returns the sets that this processor runs, the fastest first.
func Usable() []*Set { return append(vectorSets(), &Reference) }
