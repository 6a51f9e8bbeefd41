package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// gemm covers a panel with tiles of TileRows rows, and what is left with tiles of 2 and 1.
func (s isa) gemm() {
	s.function("Gemm", func() {
		inBytes("Dst", "Init", "B")
		SHLQ(Imm(2), arg("ARow"))
		SHLQ(Imm(2), arg("AStep"))
		for vectors := s.panel; vectors > 0; vectors -= s.perLaneGroup() {
			CMPQ(arg("Cols"), Imm(uint64(vectors*s.bytes/4)))
			unless(JNE, func() {
				for _, rows := range []int{int(argConstant("TileRows")), 2, 1} {
					countDown(arg("Rows"), rows, func() { s.gemmTile(rows, vectors) })
				}
			})
		}
	})
}

// gemmTile keeps rows × vectors sums in registers through the whole depth.
func (s isa) gemmTile(rows, vectors int) {
	sums := make([][]VecVirtual, rows)
	dst := load("Dst.Data")
	for i := range sums {
		sums[i] = s.zeros(vectors)
		for line := 0; line < vectors*s.bytes; line += 64 {
			PREFETCHT0(Mem{Base: dst, Disp: line})
		}
		ADDQ(arg("Dst.Stride"), dst)
	}

	// Two pointers and one stride reach all six rows of A.
	aRow, aStep, b, bStep, depth := load("ARow"), load("AStep"), load("B.Data"), load("B.Stride"), load("Depth")
	a := []Register{load("A")}
	if rows > 3 {
		a = append(a, GP64())
		LEAQ(Mem{Base: a[0], Index: aRow, Scale: 2}, a[1])
		ADDQ(aRow, a[1])
	}
	ahead, aheadStep := load("Ahead"), load("AheadStep")
	step := newLabel("depth")
	Label(step)
	PREFETCHT1(Mem{Base: ahead})
	ADDQ(aheadStep, ahead)
	bRow := s.loadRun(Mem{Base: b}, vectors)
	for i, row := range sums {
		cell := Mem{Base: a[i/3]}
		if i%3 > 0 {
			cell = cell.Idx(aRow, uint8(i%3))
		}
		s.addProducts(row, bRow, cell)
	}
	for _, pointer := range a {
		ADDQ(aStep, pointer)
	}
	ADDQ(bStep, b)
	DECQ(depth)
	JNE(LabelRef(step))
	MOVQ(ahead, arg("Ahead"))

	dst, init := load("Dst.Data"), load("Init.Data")
	eitherType("Dst", func(half bool) {
		for _, row := range sums {
			for j, sum := range row {
				VADDPS(s.nth(Mem{Base: init}, j), sum, sum)
			}
			cells{s, Mem{Base: dst}, half}.write(row)
			ADDQ(arg("Dst.Stride"), dst)
			ADDQ(arg("Init.Stride"), init)
		}
	})
	MOVQ(dst, arg("Dst.Data"))
	MOVQ(init, arg("Init.Data"))
	IMUL3Q(Imm(uint64(rows)), aRow, aRow)
	ADDQ(aRow, arg("A"))
}

// transpose works on squares a vector wide. It is bound by memory, so AVX-512 shares AVX2's.
func (s isa) transpose() {
	side := s.bytes / 4
	s.function("Transpose", func() {
		inBytes("Dst", "Src")
		SHLQ(Imm(2), arg("Cols"))
		srcStride, dstStride := load("Src.Stride"), load("Dst.Stride")
		countDown(arg("Rows"), side, func() {
			dst := load("Dst.Data")
			s.eachChunk(1, func(offset Register, _ int) {
				src := load("Src.Data")
				square := make([]VecVirtual, side)
				for i := range square {
					square[i] = s.load(at(src, offset))
					ADDQ(srcStride, src)
				}
				for _, column := range s.transposeSquare(square) {
					VMOVUPS(column, Mem{Base: dst})
					ADDQ(dstStride, dst)
				}
			})
			ADDQ(Imm(uint64(s.bytes)), arg("Dst.Data"))
			down := GP64()
			IMUL3Q(Imm(uint64(side)), srcStride, down)
			ADDQ(down, arg("Src.Data"))
		})
	})
}

func (s isa) transposeSquare(square []VecVirtual) []VecVirtual {
	// exchange mixes each row with the one gap below it.
	exchange := func(gap int, low, high func(y, x, dst Op)) {
		for i := range square {
			if i&gap == 0 {
				x, y := square[i], square[i+gap]
				square[i], square[i+gap] = s.vector(), s.vector()
				low(y, x, square[i])
				high(y, x, square[i+gap])
			}
		}
	}
	halves := func(choice uint64) func(y, x, dst Op) {
		return func(y, x, dst Op) { VPERM2F128(Imm(choice), y, x, dst) }
	}
	interleave := func(instruction func(...Op)) func(y, x, dst Op) {
		return func(y, x, dst Op) { instruction(y, x, dst) }
	}
	if len(square) == 8 {
		exchange(4, halves(0x20), halves(0x31))
	}
	exchange(2, interleave(VUNPCKLPS), interleave(VUNPCKHPS))
	exchange(1, interleave(VUNPCKLPS), interleave(VUNPCKHPS))
	return square
}

// burn runs twelve independent chains for each two FMA pipes, of which Arm's cores have up to four.
func (s isa) burn() {
	count := 12
	if s.arm {
		count = 24
	}
	s.function("Burn", func() {
		chains, zero := s.zeros(count), s.zeros(1)[0]
		countDown(load("Rounds"), 1, func() {
			for _, chain := range chains {
				VFMADD231PS(zero, zero, chain)
			}
		})
	})
}
