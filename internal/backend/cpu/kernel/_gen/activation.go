package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// activation emits kernel.Activation, from the argument's field Act.
type activation struct {
	isa
	scale, shift, keys             Register
	slope, mixOne, mixTwo, cut, up VecVirtual
}

func (s isa) activation() activation {
	return activation{
		isa: s, scale: load("Act.Scale"), shift: load("Act.Shift"), keys: load("Act.ColumnKeys"),
		slope: s.broadcast(arg("Act.Slope")), mixOne: s.constant("mixOne"), mixTwo: s.constant("mixTwo"),
		cut: s.broadcast(arg("Act.Threshold")), up: s.broadcast(arg("Act.Boost")),
	}
}

// affine sets the i-th vector from offset, v, to Scale·v + Shift.
func (a activation) affine(v VecVirtual, offset Register, i int) {
	VFMADD213PS(a.nth(at(a.shift, offset), i), a.load(a.nth(at(a.scale, offset), i)), v)
}

// drop applies dropout, if there is any, to a run of the numbered row.
func (a activation) drop(run []VecVirtual, offset Register, row Op) {
	TESTQ(a.keys, a.keys)
	unless(JEQ, func() {
		number, salt := GP64(), GP32()
		MOVQ(row, number)
		MOVL(U32(argConstant("rowSalt")), salt)
		IMULL(number.As32(), salt)
		salted := a.broadcastInt(salt)
		for i, v := range run {
			hash, shifted := a.vector(), a.vector()
			VPADDD(a.nth(at(a.keys, offset), i), salted, hash)
			for round, factor := range []VecVirtual{a.mixOne, a.mixTwo} {
				VPSRLD(Imm(uint64(16-round)), hash, shifted)
				VXORPS(shifted, hash, hash)
				VPMULLD(factor, hash, hash)
			}
			a.scaleIfAbove(v, a.up, hash, a.cut)
		}
	})
}

func (a activation) apply(run []VecVirtual, offset Register, row Op) {
	for i, v := range run {
		a.affine(v, offset, i)
		a.leaky(v, a.slope)
	}
	a.drop(run, offset, row)
}

func (s isa) activate() {
	s.function("Activate", func() {
		act := s.activation()
		eachRow([]string{"Dst", "Src"}, func() {
			dst, src := load("Dst.Data"), load("Src.Data")
			s.eachChunk(s.unroll, func(offset Register, vectors int) {
				run := s.loadCells("Src", src, offset, vectors)
				act.apply(run, offset, arg("FirstRow"))
				s.storeCells(run, "Dst", dst, offset)
			})
			INCQ(arg("FirstRow"))
		})
	})
}

func (s isa) activateBack() {
	s.function("ActivateBack", func() {
		act, zero := s.activation(), s.zeros(1)[0]
		mean, sum, cross := load("Mean"), load("Sum"), load("Cross")
		eachRow([]string{"Grad", "Src"}, func() {
			grad, src := load("Grad.Data"), load("Src.Data")
			s.eachChunk(s.unroll, func(offset Register, vectors int) {
				run := s.loadCells("Grad", grad, offset, vectors)
				act.drop(run, offset, arg("FirstRow"))
				for i, x := range s.loadCells("Src", src, offset, vectors) {
					cell := func(row Register) Mem { return s.nth(at(row, offset), i) }
					g, centred, total := run[i], s.vector(), s.vector()
					VSUBPS(cell(mean), x, centred)
					act.affine(x, offset, i)
					s.leakyBack(g, x, act.slope, zero)
					VADDPS(cell(sum), g, total)
					VFMADD213PS(cell(cross), g, centred)
					VMOVUPS(total, cell(sum))
					VMOVUPS(centred, cell(cross))
				}
				s.storeCells(run, "Grad", grad, offset)
			})
			INCQ(arg("FirstRow"))
		})
	})
}
