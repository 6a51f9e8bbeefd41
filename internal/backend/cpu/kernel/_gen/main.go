// Command _gen writes the AVX2 and AVX-512 kernels. Each kernel is described
// once, against the few operations in isa.go that differ between the two.
package main

import (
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
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedSyntax}, argsFile)
	if err != nil {
		log.Fatal(err)
	}
	args = loaded[0].Types
	Package(argsFile)
	for _, s := range []isa{avx512, avx2, avx512bf16} {
		s.gemm()
		s.copy()
		s.activate()
		s.activateBack()
		s.normBack()
	}
	for _, s := range []isa{avx512, avx2} {
		s.moments()
		s.gather()
		s.gatherBack()
		s.max()
		s.dots()
		s.adam()
		s.burn()
	}
	avx2.transpose()
	avx512bf16.pairRows()
	pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(encodeBF16))
	Generate()
}

// argConstant returns a constant of the kernels' package.
func argConstant(name string) uint32 {
	value, _ := constant.Uint64Val(args.Scope().Lookup(name).(*types.Const).Val())
	return uint32(value)
}
