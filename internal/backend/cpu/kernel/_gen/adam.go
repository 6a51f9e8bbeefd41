package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (s isa) adam() {
	s.function("Adam", func() {
		weights, grads, firsts, seconds := load("Weight"), load("Grad"), load("First"), load("Second")
		firstGain, secondGain := s.broadcast(arg("FirstGain")), s.broadcast(arg("SecondGain"))
		rate, rootScale, epsilon := s.broadcast(arg("Rate")), s.broadcast(arg("RootScale")), s.broadcast(arg("Epsilon"))
		decay := s.broadcast(arg("Decay"))
		SHLQ(Imm(2), arg("Cols"))
		s.eachChunk(1, func(offset Register, _ int) {
			grad, change := s.load(at(grads, offset)), s.vector()
			first, second := s.load(at(firsts, offset)), s.load(at(seconds, offset))
			VFMADD231PS(at(weights, offset), decay, grad)
			VSUBPS(first, grad, change)
			VFMADD231PS(firstGain, change, first)
			VFMSUB213PS(second, grad, grad)
			VFMADD231PS(secondGain, grad, second)
			VMOVUPS(first, at(firsts, offset))
			VMOVUPS(second, at(seconds, offset))

			weight := s.load(at(weights, offset))
			VSQRTPS(second, second)
			VFMADD213PS(epsilon, rootScale, second)
			VDIVPS(second, first, first)
			VFNMADD231PS(rate, first, weight)
			VMOVUPS(weight, at(weights, offset))
		})
	})
}
