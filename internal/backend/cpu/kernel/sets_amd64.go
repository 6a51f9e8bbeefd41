package kernel

import "golang.org/x/sys/cpu"

var avx512 = Set{
	Name: "avx512", Panel: 64, BurnFlops: 12 * 16 * 2,
	Gemm: gemmAVX512, Transpose: transposeAVX2,
	Activate: activateAVX512, ActivateBack: activateBackAVX512,
	NormBack: normBackAVX512, Moments: momentsAVX512,
	Gather: gatherAVX512, GatherBack: gatherBackAVX512,
	Max: maxAVX512, Dots: dotsAVX512, Adam: adamAVX512, Burn: burnAVX512,
}

var avx2 = Set{
	Name: "avx2", Panel: 16, BurnFlops: 12 * 8 * 2,
	Gemm: gemmAVX2, Transpose: transposeAVX2,
	Activate: activateAVX2, ActivateBack: activateBackAVX2,
	NormBack: normBackAVX2, Moments: momentsAVX2,
	Gather: gatherAVX2, GatherBack: gatherBackAVX2,
	Max: maxAVX2, Dots: dotsAVX2, Adam: adamAVX2, Burn: burnAVX2,
}

func vectorSets() []*Set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return []*Set{&avx512, &avx2}
	default:
		return []*Set{&avx2}
	}
}
