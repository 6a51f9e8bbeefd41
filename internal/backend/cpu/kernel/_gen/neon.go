package main

import (
	"fmt"
	"log"
	"strconv"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
)

// FMLALane adds to sum the product of v and the first lane of factor.
func FMLALane(factor, v, sum Op) { custom("FMLALane", "NEON", []Op{factor, v, sum}, sum) }

// SHLL16 moves each of src's first four halves to the top of a lane of dst.
func SHLL16(src, dst Op) { custom("SHLL16", "NEON", []Op{src, dst}) }

// spareVector is kept from the kernels, for operands that x86 reads from memory.
const spareVector = 31

// encoding is an instruction that Go's assembler may lack: its word with all fields zero, and
// its text in Arm's syntax, where D, N and M are the fields.
type encoding struct {
	word uint32
	text string
}

var (
	fmla  = encoding{0x4E20CC00, "fmla vD.4s, vN.4s, vM.4s"}
	fneg  = encoding{0x6EA0F800, "fneg vD.4s, vN.4s"}
	fcmgt = encoding{0x6EA0E400, "fcmgt vD.4s, vN.4s, vM.4s"}
	fcmeq = encoding{0x4E20E400, "fcmeq vD.4s, vN.4s, vM.4s"}
	mvn   = encoding{0x6E205800, "mvn vD.16b, vN.16b"}
	orr   = encoding{0x4EA01C00, "orr vD.16b, vN.16b, vM.16b"}
	bit   = encoding{0x6EA01C00, "bit vD.16b, vN.16b, vM.16b"}
	bif   = encoding{0x6EE01C00, "bif vD.16b, vN.16b, vM.16b"}
	movi  = encoding{0x6F00E400, "movi vD.2d, #0"}
	dup   = encoding{0x4E040400, "dup vD.4s, vN.s[0]"}
	shl   = encoding{0x4F205400, "shl vD.4s, vN.4s, #M"}
	ushr  = encoding{0x6F200400, "ushr vD.4s, vN.4s, #32-M"}
)

// twins holds the x86 instructions that are one of NEON's, with the operands in reverse.
var twins = map[string]encoding{
	"VADDPS":       {0x4E20D400, "fadd vD.4s, vN.4s, vM.4s"},
	"VADDSS":       {0x1E202800, "fadd sD, sN, sM"},
	"VHADDPS":      {0x6E20D400, "faddp vD.4s, vN.4s, vM.4s"},
	"VSUBPS":       {0x4EA0D400, "fsub vD.4s, vN.4s, vM.4s"},
	"VMULPS":       {0x6E20DC00, "fmul vD.4s, vN.4s, vM.4s"},
	"VDIVPS":       {0x6E20FC00, "fdiv vD.4s, vN.4s, vM.4s"},
	"VSQRTPS":      {0x6EA1F800, "fsqrt vD.4s, vN.4s"},
	"VMAXPS":       {0x4E20C400, "fmaxnm vD.4s, vN.4s, vM.4s"}, // alike if M is NaN only where N is
	"VFMADD231PS":  fmla,
	"VFNMADD231PS": {0x4EA0CC00, "fmls vD.4s, vN.4s, vM.4s"},
	"FMLALane":     {0x4F801000, "fmla vD.4s, vN.4s, vM.s[0]"},
	"VCVTDQ2PS":    {0x4E21D800, "scvtf vD.4s, vN.4s"},
	"VPADDD":       {0x4EA08400, "add vD.4s, vN.4s, vM.4s"},
	"VPMULLD":      {0x4EA09C00, "mul vD.4s, vN.4s, vM.4s"},
	"VPCMPGTD":     {0x4EA03400, "cmgt vD.4s, vN.4s, vM.4s"},
	"VANDPS":       {0x4E201C00, "and vD.16b, vN.16b, vM.16b"},
	"VORPS":        orr,
	"VXORPS":       {0x6E201C00, "eor vD.16b, vN.16b, vM.16b"},
	"VUNPCKLPS":    {0x4E803800, "zip1 vD.4s, vN.4s, vM.4s"},
	"VUNPCKHPS":    {0x4E807800, "zip2 vD.4s, vN.4s, vM.4s"},
	"VPACKUSDW":    {0x4E401800, "uzp1 vD.8h, vN.8h, vM.8h"}, // alike if the lanes fit
	"SHLL16":       {0x2E613800, "shll vD.4s, vN.4h, #16"},
	"VPBROADCASTD": {0x4E040C00, "dup vD.4s, wN"},
}

// vectorMoves holds the loads and stores of 16, 8 and 4 bytes.
var vectorMoves = map[string]string{"VMOVUPS": "FMOVQ", "VMOVQ": "FMOVD", "VMOVSS": "FMOVS", "VBROADCASTSS": "FMOVS"}

// word emits an instruction, with its fields in the order D, N, M.
func (t *translator) word(e encoding, fields ...uint32) {
	for i, field := range fields {
		e.word |= field << []int{0, 5, 16}[i]
		e.text = strings.Replace(e.text, "DNM"[i:i+1], strconv.Itoa(int(field)), 1)
	}
	t.emit("WORD", fmt.Sprintf("$%#08x // %s", e.word, e.text))
}

// vector translates an instruction on vectors, if it knows it.
func (t *translator) vector(opcode string, ops []Op) bool {
	if move := vectorMoves[opcode]; move != "" {
		t.move(move, ops[0], ops[1])
		if opcode == "VBROADCASTSS" {
			t.word(dup, number(ops[1]), number(ops[1]))
		}
		return true
	}
	f := t.fields(opcode, ops)
	switch {
	case opcode == "VZEROUPPER":
	case opcode == "VXORPS" && f[1] == f[2]: // which here would wait for its inputs
		t.word(movi, f[0])
	case twins[opcode].word != 0:
		t.word(twins[opcode], f...)
	case opcode == "VPSLLD":
		t.word(shl, f...)
	case opcode == "VPSRLD":
		t.word(ushr, f[0], f[1], 32-f[2])
	case opcode == "VFMADD213PS" || opcode == "VFMSUB213PS": // NEON's result takes the addend's place
		if opcode == "VFMSUB213PS" {
			t.word(fneg, spareVector, f[2])
		} else if f[2] != spareVector {
			t.word(orr, spareVector, f[2], f[2])
		}
		t.word(fmla, spareVector, f[0], f[1])
		t.word(orr, f[0], spareVector, spareVector)
	case opcode == "VCMPPS" && f[3] == greaterThan:
		t.word(fcmgt, f[:3]...)
	case opcode == "VCMPPS" && f[3] == unordered && f[1] == f[2]:
		t.word(fcmeq, f[:3]...)
		t.word(mvn, f[0], f[0])
	case opcode == "VBLENDVPS" && f[0] == f[1]:
		t.word(bit, f[0], f[2], f[3])
	case opcode == "VBLENDVPS" && f[0] == f[2]:
		t.word(bif, f[0], f[1], f[3])
	default:
		return false
	}
	return true
}

// fields returns the operands as numbers, the destination first. It loads one that is in memory.
func (t *translator) fields(opcode string, ops []Op) []uint32 {
	fields := make([]uint32, len(ops))
	for i, op := range ops {
		field := &fields[len(ops)-1-i]
		switch op := op.(type) {
		case U8:
			*field = uint32(op)
		case Mem:
			move := "FMOVQ"
			if strings.HasSuffix(opcode, "SS") {
				move = "FMOVS"
			}
			t.emit(move, t.place(op), fmt.Sprint("F", spareVector))
			*field = spareVector
		default:
			*field = notSpare(op)
		}
	}
	return fields
}

func (t *translator) move(opcode string, src, dst Op) {
	switch {
	case IsMem(dst):
		t.emit(opcode, fmt.Sprint("F", notSpare(src)), t.place(dst))
	case opcode == "FMOVS":
		t.emit(opcode, t.cellPlace(src), fmt.Sprint("F", notSpare(dst)))
	default:
		t.emit(opcode, t.place(src), fmt.Sprint("F", notSpare(dst)))
	}
}

func notSpare(register Op) uint32 {
	if number(register) == spareVector {
		log.Fatal("a NEON kernel needs too many registers")
	}
	return number(register)
}
