package kernel

import "golang.org/x/sys/cpu"

var avx512 = Set{
	Name: "avx512", Panel: 64, BurnFlops: 12 * 16 * 2,
	Gemm: gemmAVX512, Copy: copyAVX512, Transpose: transposeAVX2,
	Activate: activateAVX512, ActivateBack: activateBackAVX512,
	NormBack: normBackAVX512, Moments: momentsAVX512,
	Gather: gatherAVX512, GatherBack: gatherBackAVX512,
	Max: maxAVX512, Dots: dotsAVX512, Adam: adamAVX512, Burn: burnAVX512,
}

// avx512bf16 also replaces the kernels that round the most cells.
var avx512bf16 = func() Set {
	s := avx512
	s.Name, s.FastPairs, s.GemmPairs, s.PairRows = "avx512bf16", true, gemmAVX512BF16, pairRowsAVX512BF16
	s.Copy, s.Activate, s.ActivateBack, s.NormBack = copyAVX512BF16, activateAVX512BF16, activateBackAVX512BF16, normBackAVX512BF16
	return s
}()

var avx2 = Set{
	Name: "avx2", Panel: 16, BurnFlops: 12 * 8 * 2,
	Gemm: gemmAVX2, Copy: copyAVX2, Transpose: transposeAVX2,
	Activate: activateAVX2, ActivateBack: activateBackAVX2,
	NormBack: normBackAVX2, Moments: momentsAVX2,
	Gather: gatherAVX2, GatherBack: gatherBackAVX2,
	Max: maxAVX2, Dots: dotsAVX2, Adam: adamAVX2, Burn: burnAVX2,
}

func vectorSets() []*Set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ:
		return []*Set{&avx2}
	case !cpu.X86.HasAVX512BF16 || !cpu.X86.HasAVX512VL:
		return []*Set{&avx512, &avx2}
	default:
		return []*Set{&avx512bf16, &avx512, &avx2}
	}
}
