// Command gen writes args.h from the kernels' Go arguments, and compiles kernels.cu
// to kernels.ptx. It needs no GPU, only NVRTC, which .ci/nvrtc-env installs.
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	if err := os.WriteFile("args.h", header(), 0o644); err != nil {
		log.Fatal(err)
	}
	ptx, err := compile("kernels.cu")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("kernels.ptx", ptx, 0o644); err != nil {
		log.Fatal(err)
	}
}
