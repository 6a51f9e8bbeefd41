package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// entry is one entry of a sparse row, seen from a run of columns.
type entry struct {
	number, offset Register
	vectors        int
}

// field loads the entry's Index or Kind.
func (e entry) field(name string) Register {
	r := load("Entries." + name)
	MOVLQSX(Mem{Base: r, Index: e.number, Scale: 4}, r)
	return r
}

// row returns the start of the row of block that the entry's field names.
func (e entry) row(block, field string) Register {
	r := e.field(field)
	IMULQ(arg(block+".Stride"), r)
	ADDQ(arg(block+".Data"), r)
	return r
}

// indexed loads the run from the row of block that the entry's Index names.
func (s isa) indexed(block string, e entry) []VecVirtual {
	return s.loadCells(block, e.row(block, "Index"), e.offset, e.vectors)
}

// prefetch asks for the run of the row of block that the entry's Ahead names.
func (s isa) prefetch(block string, e entry) {
	const line = 64
	s.withCells(block, e.row(block, "Ahead"), e.offset, func(c cells) {
		for at := 0; at < c.place(e.vectors).Disp; at += line {
			PREFETCHT0(c.start.Offset(at))
		}
	})
}

// addKind adds to run the row of block that the entry's Kind names.
func (s isa) addKind(run []VecVirtual, block string, e entry) {
	s.withCells(block, e.row(block, "Kind"), e.offset, func(c cells) {
		for i, v := range run {
			VADDPS(c.operand(i), v, v)
		}
	})
}

func (s isa) coef(e entry) VecVirtual {
	return s.broadcast(Mem{Base: load("Entries.Coef"), Index: e.number, Scale: 4})
}

// sumEntries sets each row of Dst to Keep·Dst plus what add adds for each of its
// entries. The blocks move down with Dst.
func (s isa) sumEntries(blocks []string, add func(e entry, sums []VecVirtual)) {
	laterRun := AllocLocal(8)
	eachRow(append(blocks, "Dst"), func() {
		s.eachChunk(s.unroll, func(offset Register, vectors int) {
			dst, sums, keep := at(load("Dst.Data"), offset), s.zeros(vectors), GP32()
			MOVL(arg("Keep"), keep)
			ADDL(keep, keep) // shifts the sign out: −0 is 0 too
			unless(JEQ, func() {
				factor := s.broadcast(arg("Keep"))
				for i, sum := range sums {
					VMULPS(s.nth(dst, i), factor, sum)
				}
			})
			start, number, end := load("Entries.Start"), GP64(), GP64()
			MOVLQSX(Mem{Base: start}, number)
			MOVQ(U32(0), laterRun)
			run, done := newLabel("run"), newLabel("done")
			rowEnd := func() Register {
				r := load("Entries.Start")
				MOVLQSX(Mem{Base: r, Disp: 4}, r)
				return r
			}
			Label(run)
			LEAQ(Mem{Base: number, Disp: int(argConstant("entriesPerRun"))}, end)
			limit := rowEnd()
			CMPQ(end, limit)
			CMOVQGT(limit, end)
			while(func() { CMPQ(number, end) }, JLT, func() {
				add(entry{number, offset, vectors}, sums)
				INCQ(number)
			})
			CMPQ(laterRun, Imm(0))
			unless(JEQ, func() {
				for i, sum := range sums {
					VADDPS(s.nth(dst, i), sum, sum)
				}
			})
			s.storeRun(sums, dst)
			CMPQ(number, rowEnd())
			JGE(LabelRef(done))
			for _, sum := range sums {
				VXORPS(sum, sum, sum)
			}
			MOVQ(U32(1), laterRun)
			JMP(LabelRef(run))
			Label(done)
		})
		ADDQ(Imm(4), arg("Entries.Start"))
	})
}

func (s isa) gather() {
	s.function("Gather", func() {
		inBytes("Src", "Edge")
		act, edgeSlope := s.activation(), s.broadcast(arg("EdgeSlope"))
		s.sumEntries(nil, func(e entry, sums []VecVirtual) {
			ifSet("Entries.Ahead", func() { s.prefetch("Src", e) })
			run := s.indexed("Src", e)
			ifSet("Act.Scale", func() { act.apply(run, e.offset, e.field("Index")) })
			ifSet("Edge.Data", func() {
				s.addKind(run, "Edge", e)
				for _, v := range run {
					s.leaky(v, edgeSlope)
				}
			})
			coef := s.coef(e)
			for i, v := range run {
				VFMADD231PS(coef, v, sums[i])
			}
		})
	})
}

func (s isa) gatherBack() {
	s.function("GatherBack", func() {
		inBytes("Grad", "Other", "OtherGrad")
		slope, zero := s.broadcast(arg("Slope")), s.zeros(1)[0]
		s.sumEntries([]string{"Own"}, func(e entry, sums []VecVirtual) {
			terms, coef := s.indexed("Grad", e), s.coef(e)
			inputs := s.loadCells("Own", load("Own.Data"), e.offset, e.vectors)
			s.addKind(inputs, "Other", e)
			for i, term := range terms {
				VMULPS(coef, term, term)
				s.leakyBack(term, inputs[i], slope, zero)
				VADDPS(term, sums[i], sums[i])
			}
			ifSet("OtherGrad.Data", func() {
				total := at(e.row("OtherGrad", "Kind"), e.offset)
				for i, term := range terms {
					VADDPS(s.nth(total, i), term, term)
				}
				s.storeRun(terms, total)
			})
		})
	})
}

func (s isa) dots() {
	s.function("Dots", func() {
		inBytes("Dst", "Other")
		eachRow([]string{"Own"}, func() {
			start, e, end := load("Entries.Start"), entry{number: GP64()}, GP64()
			MOVLQSX(Mem{Base: start}, e.number)
			MOVLQSX(Mem{Base: start, Disp: 4}, end)
			while(func() { CMPQ(e.number, end) }, JLT, func() {
				own, other, sums := load("Own.Data"), e.row("Other", "Index"), s.zeros(s.shortRun())
				s.eachChunk(len(sums), func(offset Register, vectors int) {
					run := s.loadCells("Own", own, offset, vectors)
					s.withCells("Other", other, offset, func(c cells) {
						for i, v := range run {
							VFMADD231PS(c.operand(i), v, sums[i])
						}
					})
				})
				for _, sum := range sums[1:] {
					VADDPS(sum, sums[0], sums[0])
				}
				dot, dst := s.sumLanes(sums[0]), Mem{Base: e.row("Dst", "Kind")}
				VADDSS(dst, dot, dot)
				VMOVSS(dot, dst)
				INCQ(e.number)
			})
			ADDQ(Imm(4), arg("Entries.Start"))
		})
	})
}

func (s isa) max() {
	s.function("Max", func() {
		inBytes("Src")
		eachRow([]string{"Dst", "Winners"}, func() {
			s.eachChunk(s.shortRun(), func(offset Register, vectors int) {
				start, e, end := load("Entries.Start"), entry{GP64(), offset, vectors}, GP64()
				MOVLQSX(Mem{Base: start}, e.number)
				MOVLQSX(Mem{Base: start, Disp: 4}, end)
				number := func() VecVirtual {
					v := s.broadcast(Mem{Base: load("Entries.Index"), Index: e.number, Scale: 4})
					VCVTDQ2PS(v, v)
					return v
				}
				best, winners := s.indexed("Src", e), make([]VecVirtual, vectors)
				for i := range winners {
					winners[i] = number()
				}
				while(func() { CMPQ(e.number, end) }, JLT, func() {
					from := number()
					for i, v := range s.indexed("Src", e) {
						s.keepIfAbove(best[i], winners[i], v, from)
					}
					INCQ(e.number)
				})
				s.storeCells(best, "Dst", load("Dst.Data"), offset)
				s.storeRun(winners, at(load("Winners.Data"), offset))
			})
			ADDQ(Imm(4), arg("Entries.Start"))
		})
	})
}
