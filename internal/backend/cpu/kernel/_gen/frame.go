package main

import (
	"fmt"
	"log"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// function emits one kernel, which takes the struct argType by value. A kernel
// may use that copy as its own variables.
func (s isa) function(argType string, body func()) {
	TEXT(strings.ToLower(argType[:1])+argType[1:]+s.name, NOSPLIT, "func(a "+argType+")")
	Pragma("noescape")
	labels = 0
	body()
	VZEROUPPER()
	RET()
}

// arg returns the place of a field such as "Dst.Stride". For a slice it is the pointer.
func arg(path string) Mem {
	component := Param("a")
	for name := range strings.SplitSeq(path, ".") {
		component = component.Field(name)
	}
	basic, err := component.Resolve()
	if err != nil {
		basic, err = component.Base().Resolve()
	}
	if err != nil {
		log.Fatalf("%s: %v", path, err)
	}
	return basic.Addr
}

func load(path string) Register {
	r := GP64()
	MOVQ(arg(path), r)
	return r
}

// inBytes converts the blocks' strides from floats to bytes.
func inBytes(blocks ...string) {
	for _, block := range blocks {
		SHLQ(Imm(2), arg(block+".Stride"))
	}
}

// nextRow moves the blocks down one row.
func nextRow(blocks ...string) {
	for _, block := range blocks {
		ADDQ(load(block+".Stride"), arg(block+".Data"))
	}
}

// at addresses the cell offset bytes into the row that starts at base.
func at(base, offset Register) Mem { return Mem{Base: base, Index: offset, Scale: 1} }

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprintf("%s%d", name, labels)
}

// unless emits body, to be skipped if the last comparison makes jump jump.
func unless(jump func(Op), body func()) {
	skip := newLabel("skip")
	jump(LabelRef(skip))
	body()
	Label(skip)
}

// ifSet emits body, to run only if the slice is not nil.
func ifSet(path string, body func()) {
	CMPQ(arg(path), Imm(0))
	unless(JEQ, body)
}

// while emits a loop that runs body as long as compare makes jump jump.
func while(compare func(), jump func(Op), body func()) {
	top, test := newLabel("loop"), newLabel("test")
	JMP(LabelRef(test))
	Label(top)
	body()
	Label(test)
	compare()
	jump(LabelRef(top))
}

// countDown runs body while counter is at least step, taking step off each time.
func countDown(counter Op, step int, body func()) {
	while(func() { CMPQ(counter, Imm(uint64(step))) }, JGE, func() {
		body()
		SUBQ(Imm(uint64(step)), counter)
	})
}

// eachChunk covers a row with runs of up to most vectors. The argument Cols
// must already be in bytes, as offset is.
func (s isa) eachChunk(most int, body func(offset Register, vectors int)) {
	offset := GP64()
	XORQ(offset, offset)
	for vectors := most; vectors >= min(most, s.perLaneGroup()); vectors /= 2 {
		end := GP64()
		while(func() {
			LEAQ(Mem{Base: offset, Disp: vectors * s.bytes}, end)
			CMPQ(end, arg("Cols"))
		}, JLE, func() {
			body(offset, vectors)
			ADDQ(U32(vectors*s.bytes), offset)
		})
	}
}

// eachRow runs body for each of the argument's Rows, moving the blocks down as it goes.
func eachRow(blocks []string, body func()) {
	inBytes(blocks...)
	SHLQ(Imm(2), arg("Cols"))
	countDown(arg("Rows"), 1, func() {
		body()
		nextRow(blocks...)
	})
}
