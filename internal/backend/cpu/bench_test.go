package cpu

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func BenchmarkProduct(b *testing.B) {
	for _, p := range []backend.Precision{backend.F32, backend.BF16} {
		b.Run(p.String(), func(b *testing.B) { benchmarkProduct(b, p) })
	}
}

func benchmarkProduct(b *testing.B, precision backend.Precision) {
	const rows = 8000
	for _, size := range [][2]int{{256, 512}, {512, 256}, {1024, 2048}} {
		in, out := size[0], size[1]
		device := NewWithPrecision(0, kernel.Usable()[0], precision)
		arena := backend.NewArena(device)
		half := precision == backend.BF16
		random := func(rows, cols int, half bool) backend.Matrix {
			m, cells := arena.Like(backend.Matrix{Rows: rows, Cols: cols, Half: half}), make([]float32, rows*cols)
			for i := range cells {
				cells[i] = rand.Float32()
			}
			device.Upload(m, cells)
			return m
		}
		p := &backend.Product{X: random(rows, in, half), Weight: random(in, out, false)}
		y, weightGrad, xGrad := random(rows, out, half), random(in, out, false), backend.Sink{Grad: random(rows, in, half)}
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
