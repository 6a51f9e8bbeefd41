package cpu

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
)

func BenchmarkProduct(b *testing.B) {
	const rows = 8000
	for _, size := range [][2]int{{256, 512}, {512, 256}, {1024, 2048}} {
		in, out := size[0], size[1]
		device := New(0)
		arena := backend.NewArena(device)
		random := func(rows, cols int) backend.Matrix {
			m, cells := arena.Matrix(rows, cols), make([]float32, rows*cols)
			for i := range cells {
				cells[i] = rand.Float32()
			}
			device.Upload(m, cells)
			return m
		}
		p := &backend.Product{X: random(rows, in), Weight: random(in, out)}
		y, weightGrad, xGrad := random(rows, out), random(in, out), backend.Sink{Grad: random(rows, in)}
		measure := func(name string, products int, f func()) {
			b.Run(fmt.Sprintf("%s/%dx%d", name, in, out), func(b *testing.B) {
				for b.Loop() {
					f()
				}
				b.ReportMetric(float64(b.N*products*2*rows*in*out)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
			})
		}
		measure("forward", 1, func() { device.Store(y, p) })
		measure("weight", 1, func() { device.ProductBack(p, y, weightGrad, backend.Matrix{}, backend.Sink{}) })
		measure("backward", 2, func() { device.ProductBack(p, y, weightGrad, backend.Matrix{}, xGrad) })
		device.Close()
	}
}
