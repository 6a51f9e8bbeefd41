// Command _gen writes the AVX2 and AVX-512 kernels. Each kernel is described
// once, against the few operations in isa.go that differ between the two.
package main

import (
	"go/constant"
	"go/types"
	"log"

	. "github.com/mmcloughlin/avo/build"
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
	for _, s := range []isa{avx512, avx2} {
		s.gemm()
		s.activate()
		s.activateBack()
		s.normBack()
		s.moments()
		s.gather()
		s.gatherBack()
		s.max()
		s.dots()
		s.adam()
		s.burn()
	}
	avx2.transpose()
	Generate()
}

// argConstant returns a constant of the kernels' package.
func argConstant(name string) uint32 {
	value, _ := constant.Uint64Val(args.Scope().Lookup(name).(*types.Const).Val())
	return uint32(value)
}
