package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (s isa) normBack() {
	s.function("NormBack", func() {
		scale, mean, constant, tilt := load("Scale"), load("Mean"), load("Offset"), load("Tilt")
		eachRow([]string{"Dst", "Grad", "Src"}, func() {
			dst, grad, src := load("Dst.Data"), load("Grad.Data"), load("Src.Data")
			count := s.broadcast(Mem{Base: load("Count")})
			ADDQ(Imm(4), arg("Count"))
			s.eachChunk(4, func(offset Register, vectors int) {
				run, grads := s.loadCells("Src", src, offset, vectors), s.loadCells("Grad", grad, offset, vectors)
				for i, v := range run {
					cell := func(row Register) Mem { return s.nth(at(row, offset), i) }
					VSUBPS(cell(mean), v, v)
					VFMADD213PS(cell(constant), s.load(cell(tilt)), v)
					VMULPS(count, v, v)
					VFMADD231PS(cell(scale), grads[i], v)
				}
				s.storeCells(run, "Dst", dst, offset)
			})
		})
	})
}

// moments goes down a few columns at a time, so that the sums stay in registers.
func (s isa) moments() {
	s.function("Moments", func() {
		inBytes("X", "Y")
		SHLQ(Imm(2), arg("Cols"))
		s.eachChunk(s.unroll, func(offset Register, vectors int) {
			sums, crosses := s.zeros(vectors), s.zeros(vectors)
			pivots := s.loadRun(at(load("Pivot"), offset), vectors)
			xRow, yRow, weights := load("X.Data"), load("Y.Data"), load("Weight")
			countDown(load("Rows"), 1, func() {
				weight := s.broadcast(Mem{Base: weights})
				s.withCells("X", xRow, offset, func(xs cells) {
					s.withCells("Y", yRow, offset, func(ys cells) {
						for i, pivot := range pivots {
							x, y := xs.read(i, s.vector()), ys.read(i, s.vector())
							VSUBPS(pivot, x, x)
							VSUBPS(pivot, y, y)
							VMULPS(weight, x, x)
							VADDPS(x, sums[i], sums[i])
							VFMADD231PS(x, y, crosses[i])
						}
					})
				})
				ADDQ(arg("X.Stride"), xRow)
				ADDQ(arg("Y.Stride"), yRow)
				ADDQ(Imm(4), weights)
			})
			s.storeRun(sums, at(load("Sum"), offset))
			s.storeRun(crosses, at(load("Cross"), offset))
		})
	})
}
