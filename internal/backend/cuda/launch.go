package cuda

import (
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// launch queues the kernel that takes args, unless it has no blocks.
func launch[Args any](b *Backend, shape driver.Shape, args Args) {
	if shape.Blocks[0] > 0 {
		b.stream.Launch(b.kernels[reflect.TypeFor[Args]()], shape, unsafe.Pointer(&args))
	}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// flat gives a thread to each item.
func flat(items int) driver.Shape {
	return driver.Shape{Blocks: [2]int{ceilDiv(items, kernel.Threads), 1}, Threads: [2]int{kernel.Threads, 1}}
}

// tiled covers the columns with tiles that are at most so many threads wide.
func tiled(cols int32, widest, blocks, slots int) driver.Shape {
	fours := int(cols) / 4
	width := min(1<<bits.Len(uint(fours-1)), widest)
	return driver.Shape{
		Blocks: [2]int{blocks, ceilDiv(fours, width)}, Threads: [2]int{width, kernel.Threads / width}, SharedBytes: slots * kernel.SlotBytes,
	}
}

// adding is the shape of a kernel that adds up shares. Its narrow tiles spread that over the card.
func adding(cols int32, blocks, slots int) driver.Shape { return tiled(cols, 8, blocks, slots) }

type occupant struct {
	args  reflect.Type
	slots int
}

// spread gives each of the items a lane and each of the hubs a block, or as many as fill
// the card once. That keeps the shares of a sum few, and their order a function of the sizes.
func spread[Args any](b *Backend, cols int32, items, hubs, slots int) driver.Shape {
	const warp = 32
	shape, key := tiled(cols, warp, 0, slots), occupant{reflect.TypeFor[Args](), slots}
	if b.resident[key] == 0 {
		b.resident[key] = b.card.Multiprocessors * b.kernels[key.args].Resident(kernel.Threads, shape.SharedBytes)
	}
	shape.Blocks[0] = min(max(ceilDiv(items, shape.Threads[1]), hubs), max(b.resident[key]/shape.Blocks[1], 1))
	return shape
}

// overRows is spread for a kernel that fetches a few rows at once.
func overRows[Args any](b *Backend, s kernel.Size, slots int) driver.Shape {
	return spread[Args](b, s.Cols, ceilDiv(int(s.Rows), 4), 0, slots)
}

// shares returns room for a kernel's shares, and how to add them up.
func (b *Backend) shares(shape driver.Shape, quantities int, cols int32) kernel.Totals {
	blocks := shape.Blocks[0]
	return kernel.Totals{Shares: b.borrowFloats(blocks*quantities, int(cols)), Blocks: int32(blocks), Quantities: int32(quantities), Cols: cols}
}

func (b *Backend) addUp(t kernel.Totals) {
	blocks := int(t.Quantities)
	if t.Scalar != 0 {
		blocks++
	}
	launch(b, adding(max(t.Cols, 16), blocks, 1), t)
}
