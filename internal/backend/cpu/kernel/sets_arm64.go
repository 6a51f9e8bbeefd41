package kernel

var neon = Set{
	Name: "neon", Panel: 16, BurnFlops: 24 * 4 * 2,
	Gemm: gemmNEON, Copy: copyNEON, Transpose: transposeNEON,
	Activate: activateNEON, ActivateBack: activateBackNEON,
	NormBack: normBackNEON, Moments: momentsNEON,
	Gather: gatherNEON, GatherBack: gatherBackNEON,
	Max: maxNEON, Dots: dotsNEON, Adam: adamNEON, Burn: burnNEON,
}

// Every arm64 processor that Go runs on has NEON.
func vectorSets() []*Set { return []*Set{&neon} }
