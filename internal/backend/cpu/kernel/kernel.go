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

// Usable returns the sets that this processor runs, the fastest first.
func Usable() []*Set { return append(vectorSets(), &Reference) }
