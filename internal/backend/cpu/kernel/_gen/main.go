// Command _gen writes the AVX2, AVX-512 and NEON kernels. Each kernel is described once, in
// x86's instructions and the few operations in isa.go that differ between the sets. For NEON
// it is built on 128-bit vectors, and arm64.go then translates it.
package main

import (
	"flag"
	"go/constant"
	"go/types"
	"log"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"golang.org/x/tools/go/packages"
)

const argsFile = "../args.go"

var args *types.Package

func main() {
	arm := flag.Bool("arm64", false, "write the kernels for arm64, not amd64")
	flag.Parse()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedSyntax}, argsFile)
	if err != nil {
		log.Fatal(err)
	}
	args = loaded[0].Types
	Package(argsFile)
	if *arm {
		describe([]isa{neon}, nil)
		neon.transpose()
		pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(toARM64))
	} else {
		describe([]isa{avx512, avx2}, []isa{avx512bf16})
		avx2.transpose()
		avx512bf16.pairRows()
		pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(encodeBF16))
	}
	Generate()
}

// describe emits the kernels of whole sets, and for extensions those that round the most cells.
func describe(whole, extensions []isa) {
	for _, s := range append(whole, extensions...) {
		s.gemm()
		s.copy()
		s.activate()
		s.activateBack()
		s.normBack()
	}
	for _, s := range whole {
		s.moments()
		s.gather()
		s.gatherBack()
		s.max()
		s.dots()
		s.adam()
		s.burn()
	}
}

// argConstant returns a constant of the kernels' package.
func argConstant(name string) uint32 {
	value, _ := constant.Uint64Val(args.Scope().Lookup(name).(*types.Const).Val())
	return uint32(value)
}
