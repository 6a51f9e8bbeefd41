package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// cells is a run of a row, in float32 or bfloat16. In registers it is always float32.
type cells struct {
	isa
	start Mem
	half  bool
}

// eitherType emits body once for each type of cell, and picks by the block's Half when it runs.
func eitherType(block string, body func(half bool)) {
	full, done := newLabel("full"), newLabel("typed")
	CMPB(arg(block+".Half"), Imm(0))
	JEQ(LabelRef(full))
	body(true)
	JMP(LabelRef(done))
	Label(full)
	body(false)
	Label(done)
}

// cellsAt addresses the run that would lie offset bytes into the row if that were float32.
func (s isa) cellsAt(row, offset Register, half bool) cells {
	if half {
		halved := GP64()
		MOVQ(offset, halved)
		SHRQ(Imm(1), halved)
		offset = halved
	}
	return cells{s, at(row, offset), half}
}

// withCells emits body for the run of a block that may be Half.
func (s isa) withCells(block string, row, offset Register, body func(cells)) {
	eitherType(block, func(half bool) { body(s.cellsAt(row, offset, half)) })
}

func (s isa) loadCells(block string, row, offset Register, vectors int) []VecVirtual {
	run := make([]VecVirtual, vectors)
	for i := range run {
		run[i] = s.vector()
	}
	s.withCells(block, row, offset, func(c cells) {
		for i, v := range run {
			c.read(i, v)
		}
	})
	return run
}

// storeCells uses the run up.
func (s isa) storeCells(run []VecVirtual, block string, row, offset Register) {
	s.withCells(block, row, offset, func(c cells) { c.write(run) })
}

// place addresses the cells of the i-th vector.
func (c cells) place(i int) Mem {
	if c.half {
		return c.start.Offset(i * c.bytes / 2)
	}
	return c.nth(c.start, i)
}

func (c cells) read(i int, v VecVirtual) VecVirtual {
	if c.half {
		c.loadHighHalves(c.place(i), v)
	} else {
		VMOVUPS(c.place(i), v)
	}
	return v
}

// operand returns the i-th vector, and leaves it in memory if an instruction can read it there.
func (c cells) operand(i int) Op {
	if c.half {
		return c.read(i, c.vector())
	}
	return c.place(i)
}

// write uses the run up.
func (c cells) write(run []VecVirtual) {
	switch {
	case !c.half:
		c.storeRun(run, c.start)
	case c.bf16:
		for i := 0; i < len(run); i += 2 {
			if v := run[i]; i+1 < len(run) {
				VCVTNE2PS2BF16(v, run[i+1], v)
				VMOVUPS(v, c.place(i))
			} else {
				VMOVUPS(rounded(v), c.place(i))
			}
		}
	default:
		bias := c.constant("roundingBias")
		for i, v := range run {
			c.storeLowHalves(c.roundedByIntegers(v, bias), c.place(i))
		}
	}
}

// rounded turns v's lower half into its cells in bfloat16.
func rounded(v VecVirtual) Register {
	VCVTNE2PS2BF16(v, v, v)
	return v.AsY()
}

// roundedByIntegers returns each cell's bfloat16 in the low half of its lane, and uses v up.
func (s isa) roundedByIntegers(v, bias VecVirtual) VecVirtual {
	sum := s.vector()
	VPSLLD(Imm(15), v, sum)
	VPSRLD(Imm(31), sum, sum) // the last bit that stays, so that a tie goes to even
	VPADDD(bias, sum, sum)
	VPADDD(v, sum, sum)
	s.markNaN(v) // the carry could have made it infinity or zero
	VORPS(v, sum, sum)
	VPSRLD(Imm(16), sum, sum)
	return sum
}

func (s isa) copy() {
	s.function("Copy", func() {
		eachRow([]string{"Dst", "Src"}, func() {
			dst, src := load("Dst.Data"), load("Src.Data")
			s.eachChunk(s.unroll, func(offset Register, vectors int) {
				s.storeCells(s.loadCells("Src", src, offset, vectors), "Dst", dst, offset)
			})
		})
	})
}

func (s isa) pairRows() {
	s.function("PairRows", func() {
		inBytes("Dst", "Src")
		SHLQ(Imm(2), arg("Cols"))
		lowHalves := func(c cells, i int) VecVirtual {
			v, halves := s.vector(), Op(c.place(i))
			if !c.half {
				halves = rounded(c.read(i, v))
			}
			VPMOVZXWD(halves, v)
			return v
		}
		for _, rows := range []int{2, 1} {
			countDown(arg("Rows"), rows, func() {
				dst, first, second := load("Dst.Data"), load("Src.Data"), load("Src.Stride")
				ADDQ(first, second)
				s.eachChunk(4, func(offset Register, vectors int) {
					s.withCells("Src", first, offset, func(even cells) {
						odd := cells{s, at(second, even.start.Index), even.half}
						for i := range vectors {
							pairs := lowHalves(even, i)
							if rows == 2 {
								high := lowHalves(odd, i)
								VPSLLD(Imm(16), high, high)
								VPORD(high, pairs, pairs)
							}
							VMOVUPS(pairs, s.nth(at(dst, offset), i))
						}
					})
				})
				nextRow("Dst", "Src", "Src")
			})
		}
	})
}
