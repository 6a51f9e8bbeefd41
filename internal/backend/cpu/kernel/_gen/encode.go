package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Neither avo nor Go's assembler knows AVX-512 BF16. Its instructions go through
// avo's register allocation by name, and encodeBF16 then replaces them with bytes.

// bf16Encodings holds each one's implied prefix (2 is F3, 3 is F2) and its opcode in map 0F38.
var bf16Encodings = map[string]struct{ prefix, opcode byte }{
	"VDPBF16PS":      {2, 0x52},
	"VCVTNE2PS2BF16": {3, 0x72},
}

// VDPBF16PS adds to each lane of sum the dot product of that lane's pairs in x and y.
func VDPBF16PS(x, y, sum Op) { custom("VDPBF16PS", "AVX512BF16", []Op{x, y, sum}, sum) }

// VCVTNE2PS2BF16 rounds low and high into the two halves of dst.
func VCVTNE2PS2BF16(low, high, dst Op) { custom("VCVTNE2PS2BF16", "AVX512BF16", []Op{low, high, dst}) }

// custom emits an instruction that avo does not know. It writes its last operand, and reads the others.
func custom(name, extension string, operands []Op, alsoRead ...Op) {
	last := len(operands) - 1
	Instruction(&ir.Instruction{
		Opcode: name, Operands: operands, Inputs: slices.Concat(operands[:last], alsoRead), Outputs: []Op{operands[last]}, ISA: []string{extension},
	})
}

func encodeBF16(f *ir.Function) error {
	var nodes []ir.Node
	for _, node := range f.Nodes {
		in, ok := node.(*ir.Instruction)
		if !ok || bf16Encodings[in.Opcode].opcode == 0 {
			nodes = append(nodes, node)
			continue
		}
		x, y, dst, encoding := byte(number(in.Operands[0])), byte(number(in.Operands[1])), byte(number(in.Operands[2])), bf16Encodings[in.Opcode]
		// EVEX, at 512 bits and with no mask. It holds y, and the upper bits of x and dst, inverted.
		evex := []byte{0x62, ^dst&8<<4 | ^x&24<<2 | ^dst&16 | 2, ^y&15<<3 | 4 | encoding.prefix, 0x40 | ^y&16>>1}
		rest := []byte{encoding.opcode, 0xC0 | dst&7<<3 | x&7}
		nodes = append(nodes, &ir.Instruction{Opcode: "LONG", Operands: []Op{encoded(fmt.Sprintf(
			"$%#08x; WORD $%#04x // %s Z%d, Z%d, Z%d", binary.LittleEndian.Uint32(evex), binary.LittleEndian.Uint16(rest), in.Opcode, x, y, dst,
		))}})
	}
	f.Nodes = nodes
	return nil
}

// encoded is an operand that is printed as it stands.
type encoded string

func (e encoded) Asm() string { return string(e) }

func number(register Op) uint32 { return uint32(register.(Physical).PhysicalIndex()) }
