// Package kernel holds the GPU's kernels: their CUDA source, their arguments, and the PTX made from both.
package kernel

import _ "embed" // for the PTX

//go:generate go run ./gen

// PTX is the compiled kernels.
//
//go:embed kernels.ptx
var PTX string

// MinCapability is the oldest kind of card that the PTX is made for: 7.0, Volta.
const MinCapability = 70
