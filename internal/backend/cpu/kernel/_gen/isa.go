package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set.
type isa struct {
	name   string
	bytes  int  // in a vector
	masks  bool // has mask registers
	bf16   bool // has AVX-512 BF16, and its Gemm is on pairs
	arm    bool // is translated to arm64
	panel  int  // vectors across a Gemm tile
	unroll int  // vectors of a row that fit in registers twice, beside the constants
}

var (
	avx512 = isa{name: "AVX512", bytes: 64, masks: true, panel: 4, unroll: 8}
	avx2   = isa{name: "AVX2", bytes: 32, panel: 2, unroll: 2}
	neon   = isa{name: "NEON", bytes: 16, arm: true, panel: 4, unroll: 8}

	avx512bf16 = isa{name: "AVX512BF16", bytes: 64, masks: true, bf16: true, panel: 4, unroll: 8}
)

// Predicates of VCMPPS.
const (
	greaterThan = 0x1E // ordered and quiet
	unordered   = 0x03
)

// perLaneGroup is the number of vectors in kernel.Lanes floats.
func (s isa) perLaneGroup() int { return int(argConstant("Lanes")) * 4 / s.bytes }

// shortRun is the vectors that the less used kernels take at once.
func (s isa) shortRun() int { return max(2, s.perLaneGroup()) }

func (s isa) vector() VecVirtual {
	switch s.bytes {
	case 64:
		return ZMM()
	case 32:
		return YMM()
	}
	return XMM()
}

// nth addresses the i-th vector from m.
func (s isa) nth(m Mem, i int) Mem { return m.Offset(i * s.bytes) }

func (s isa) load(m Mem) VecVirtual {
	v := s.vector()
	VMOVUPS(m, v)
	return v
}

func (s isa) loadRun(m Mem, vectors int) []VecVirtual {
	run := make([]VecVirtual, vectors)
	for i := range run {
		run[i] = s.load(s.nth(m, i))
	}
	return run
}

func (s isa) storeRun(run []VecVirtual, m Mem) {
	for i, v := range run {
		VMOVUPS(v, s.nth(m, i))
	}
}

func (s isa) zeros(vectors int) []VecVirtual {
	run := make([]VecVirtual, vectors)
	for i := range run {
		run[i] = s.vector()
		VXORPS(run[i], run[i], run[i])
	}
	return run
}

func (s isa) broadcast(m Mem) VecVirtual {
	v := s.vector()
	VBROADCASTSS(m, v)
	return v
}

func (s isa) broadcastInt(r Register) VecVirtual {
	v := s.vector()
	if s.masks || s.arm {
		VPBROADCASTD(r, v)
		return v
	}
	VMOVD(r, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func (s isa) constant(name string) VecVirtual {
	r := GP32()
	MOVL(U32(argConstant(name)), r)
	return s.broadcastInt(r)
}

// addProducts adds to each sum its vector of run, times one cell.
func (s isa) addProducts(sums, run []VecVirtual, cell Mem) {
	if s.arm { // a broadcast would take a turn from the products
		factor := s.vector()
		VMOVSS(cell, factor)
		for i, sum := range sums {
			FMLALane(factor, run[i], sum)
		}
		return
	}
	factor := s.broadcast(cell)
	for i, sum := range sums {
		if s.bf16 {
			VDPBF16PS(run[i], factor, sum)
		} else {
			VFMADD231PS(run[i], factor, sum)
		}
	}
}

// leaky sets v to max(v, slope·v). A NaN stays one.
func (s isa) leaky(v, slope VecVirtual) {
	t := s.vector()
	VMULPS(slope, v, t)
	VMAXPS(v, t, v)
}

// leakyBack multiplies grad by slope wherever input is not positive.
func (s isa) leakyBack(grad, input, slope, zero VecVirtual) {
	if s.masks {
		const notGreaterThan = 0x1A
		k := K()
		VCMPPS(Imm(notGreaterThan), zero, input, k)
		VMULPS(slope, grad, k, grad)
		return
	}
	scaled := s.vector()
	VCMPPS(Imm(greaterThan), zero, input, input)
	VMULPS(slope, grad, scaled)
	VBLENDVPS(input, grad, scaled, grad)
}

// scaleIfAbove multiplies v by factor where the integer hash is above threshold, and zeroes the rest.
func (s isa) scaleIfAbove(v, factor, hash, threshold VecVirtual) {
	if s.masks {
		k := K()
		VPCMPGTD(threshold, hash, k)
		VMULPS_Z(factor, v, k, v)
		return
	}
	VPCMPGTD(threshold, hash, hash)
	VMULPS(factor, v, v)
	VANDPS(hash, v, v)
}

// markNaN sets all bits of v's lanes that are NaN, and clears the others.
func (s isa) markNaN(v VecVirtual) {
	if s.masks {
		k := K()
		VCMPPS(Imm(unordered), v, v, k)
		VPMOVM2D(k, v)
		return
	}
	VCMPPS(Imm(unordered), v, v, v)
}

// loadHighHalves sets v's lanes to 16 bits each, over zeros.
func (s isa) loadHighHalves(m Mem, v VecVirtual) {
	if s.arm {
		VMOVQ(m, v)
		SHLL16(v, v)
		return
	}
	VPMOVZXWD(m, v)
	VPSLLD(Imm(16), v, v)
}

// storeLowHalves stores the lanes of v, which it uses up, in 16 bits each. They must fit.
func (s isa) storeLowHalves(v VecVirtual, m Mem) {
	if s.masks {
		VPMOVDW(v, m)
		return
	}
	if s.arm {
		VPACKUSDW(v, v, v)
		VMOVQ(v, m)
		return
	}
	upper := XMM()
	VEXTRACTI128(Imm(1), v, upper)
	VPACKUSDW(upper, v.AsX(), v.AsX())
	VMOVUPS(v.AsX(), m)
}

// sumLanes returns a register whose first lane is the sum of v's, which it uses up.
func (s isa) sumLanes(v VecVirtual) Register {
	upper := YMM()
	if s.masks {
		VEXTRACTF32X8(Imm(1), v, upper)
		VADDPS(upper, v.AsY(), v.AsY())
	}
	if s.bytes > 16 {
		VEXTRACTF128(Imm(1), v.AsY(), upper.AsX())
		VADDPS(upper.AsX(), v.AsX(), v.AsX())
	}
	VHADDPS(v.AsX(), v.AsX(), v.AsX())
	VHADDPS(v.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// keepIfAbove sets best to v, and winner to label, wherever v is above best or is NaN.
func (s isa) keepIfAbove(best, winner, v, label VecVirtual) {
	if s.masks {
		above, nan := K(), K()
		VCMPPS(Imm(greaterThan), best, v, above)
		VCMPPS(Imm(unordered), v, v, nan)
		KORW(nan, above, above)
		VMOVAPS(v, above, best)
		VMOVAPS(label, above, winner)
		return
	}
	above, nan := s.vector(), s.vector()
	VCMPPS(Imm(greaterThan), best, v, above)
	VCMPPS(Imm(unordered), v, v, nan)
	VORPS(nan, above, above)
	VBLENDVPS(above, v, best, best)
	VBLENDVPS(above, label, winner, winner)
}
