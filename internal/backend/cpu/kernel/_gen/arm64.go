package main

import (
	"fmt"
	"log"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// avo knows only x86. So it allocates a NEON kernel's registers as x86's, and toARM64 rewrites
// each instruction. This file has the integers, addresses and jumps; neon.go has the vectors.

// x86's registers keep their numbers, R0 to R15, and these serve the translation. That leaves alone
// R18 (the platform's), R27 (the assembler's), R28 (the goroutine), R29 and R30.
const (
	spare, secondSpare = "R16", "R17"
	local              = "R19" // stands for a kernel's one local, so that none needs a frame
)

var addressRegisters = []string{"R20", "R21", "R22", "R23", "R24", "R25", "R26"}

// translator collects a function's arm64 instructions.
type translator struct {
	nodes []ir.Node
	sums  []Mem // the base and index that each of addressRegisters holds now
}

func toARM64(f *ir.Function) error {
	var t translator
	var last string
	for _, node := range f.Nodes {
		in, ok := node.(*ir.Instruction)
		if !ok { // a label, which other paths reach
			t.nodes, t.sums, last = append(t.nodes, node), nil, ""
			continue
		}
		if (in.IsConditional || in.Opcode == "CMOVQGT") && !slices.Contains(setFlags, last) {
			return fmt.Errorf("%s: %s follows %q, which sets no flags on arm64", f.Name, in.Opcode, last)
		}
		if !t.integer(in.Opcode, in.Operands) && !t.vector(in.Opcode, in.Operands) {
			return fmt.Errorf("%s: %s has no translation to arm64", f.Name, in.Opcode)
		}
		for _, r := range in.OutputRegisters() {
			if r.Kind() == KindGP {
				t.sums = nil
			}
		}
		last = in.Opcode
	}
	f.Nodes, f.ISA, f.LocalSize, f.Attributes = t.nodes, nil, 0, f.Attributes|attr.NOFRAME
	return nil
}

func (t *translator) emit(opcode string, operands ...string) {
	in := &ir.Instruction{Opcode: opcode}
	for _, operand := range operands {
		in.Operands = append(in.Operands, encoded(operand))
	}
	t.nodes = append(t.nodes, in)
}

var (
	setFlags   = []string{"CMPQ", "CMPB", "TESTQ", "DECQ", "ADDL"}
	jumps      = map[string]string{"JMP": "B", "JEQ": "BEQ", "JNE": "BNE", "JLT": "BLT", "JLE": "BLE", "JGE": "BGE"}
	moves      = map[string]string{"MOVQ": "MOVD", "MOVL": "MOVWU", "MOVLQSX": "MOVW"}
	prefetches = map[string]string{"PREFETCHT0": "PLDL1KEEP", "PREFETCHT1": "PLDL2KEEP"}
	arithmetic = map[string]string{
		"ADDQ": "ADD", "ADDL": "ADDSW", "SUBQ": "SUB", "IMULQ": "MUL", "IMULL": "MULW", "SHLQ": "LSL", "SHRQ": "LSR", "XORQ": "EOR",
	}
)

// integer translates an instruction, unless it is one on vectors.
func (t *translator) integer(opcode string, ops []Op) bool {
	switch {
	case jumps[opcode] != "":
		t.emit(jumps[opcode], ops[0].Asm())
	case opcode == "MOVL" && IsIMM32(ops[0]):
		t.emit("MOVD", ops[0].Asm(), t.place(ops[1]))
	case moves[opcode] != "":
		t.emit(moves[opcode], t.place(ops[0]), t.place(ops[1]))
	case prefetches[opcode] != "":
		t.emit("PRFM", t.place(ops[0]), prefetches[opcode])
	case arithmetic[opcode] != "":
		t.update(arithmetic[opcode], t.value(ops[0], secondSpare), ops[1])
	case opcode == "INCQ":
		t.update("ADD", "$1", ops[0])
	case opcode == "DECQ":
		t.update("SUBS", "$1", ops[0])
	case opcode == "IMUL3Q":
		t.emit("MOVD", ops[0].Asm(), spare)
		t.emit("MUL", spare, t.place(ops[1]), t.place(ops[2]))
	case opcode == "LEAQ":
		t.emit("MOVD", "$"+t.place(ops[0]), t.place(ops[1]))
	case opcode == "CMPQ":
		t.emit("CMP", t.value(ops[1], secondSpare), t.value(ops[0], spare))
	case opcode == "CMPB":
		t.emit("MOVBU", t.place(ops[0]), spare)
		t.emit("CMP", ops[1].Asm(), spare)
	case opcode == "TESTQ":
		t.emit("TST", t.place(ops[0]), t.place(ops[1]))
	case opcode == "CMOVQGT":
		t.emit("CSEL", "GT", t.place(ops[0]), t.place(ops[1]), t.place(ops[1]))
	case opcode == "RET":
		t.emit("RET")
	default:
		return false
	}
	return true
}

// update applies an instruction to dst, which may be in memory.
func (t *translator) update(opcode, src string, dst Op) {
	r := t.value(dst, spare)
	if t.emit(opcode, src, r); r == spare {
		t.emit("MOVD", r, t.place(dst))
	}
}

// value returns an operand as a register or a constant, by way of through if it is in memory.
func (t *translator) value(op Op, through string) string {
	place := t.place(op)
	if !IsMem(op) || place == local {
		return place
	}
	t.emit("MOVD", place, through)
	return through
}

// place returns an operand in arm64's terms. An address there has an index or a displacement
// but not both, so a base and an index are added up, once for all the vectors of a run.
func (t *translator) place(op Op) string {
	m, ok := op.(Mem)
	switch {
	case IsRegister(op):
		return fmt.Sprint("R", number(op))
	case !ok || m.Base == FramePointer:
		return op.Asm()
	case m.Base == StackPointer:
		if m.Disp != 0 {
			log.Fatal("a kernel for arm64 has only one local")
		}
		return local
	case m.Index == nil:
		return fmt.Sprintf("%d(%s)", m.Disp, t.place(m.Base))
	}
	sum := m.Offset(-m.Disp)
	if !slices.Contains(t.sums, sum) {
		t.emit("ADD", fmt.Sprintf("%s<<%d", t.place(m.Index), bits.TrailingZeros8(m.Scale)), t.place(m.Base), addressRegisters[len(t.sums)])
		t.sums = append(t.sums, sum)
	}
	return fmt.Sprintf("%d(%s)", m.Disp, addressRegisters[slices.Index(t.sums, sum)])
}

// cellPlace is place for the load of one float, which can add an index by itself.
func (t *translator) cellPlace(op Op) string {
	if m, ok := op.(Mem); ok && m.Index != nil && m.Disp == 0 && m.Scale == 1 {
		return fmt.Sprintf("(%s)(%s)", t.place(m.Base), t.place(m.Index))
	}
	return t.place(op)
}
