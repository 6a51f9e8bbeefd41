//go:build linux

package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// fmaPeak returns the most operations a second that all cores do together on registers alone.
func fmaPeak() (flops float64, kernels string) {
	const rounds = 20_000_000
	set, threads := kernel.Usable()[0], runtime.GOMAXPROCS(0)
	shortest := slices.Min(times(20, func() {
		_ = together(threads, func() error { set.Burn(kernel.Burn{Rounds: rounds}); return nil })
	}))
	return float64(threads*rounds*set.BurnFlops) / shortest, set.Name
}

// productRates times both products of a GIN layer on a typical level, packing included.
func productRates(width int) (forward, backward float64) {
	const rows = 8000
	device := cpu.New(0)
	defer device.Close()
	arena, rng := backend.NewArena(device), rand.New(rand.NewPCG(1, 1))
	random := func(rows, cols int) backend.Matrix {
		m, cells := arena.Matrix(rows, cols), make([]float32, rows*cols)
		for i := range cells {
			cells[i] = float32(rng.NormFloat64())
		}
		device.Upload(m, cells)
		return m
	}
	var forwardTime, backwardTime float64
	for _, size := range [][2]int{{width, 2 * width}, {2 * width, width}} {
		in, out := size[0], size[1]
		p := &backend.Product{X: random(rows, in), Weight: random(in, out), Bias: random(1, out)}
		y, weightGrad, xGrad := random(rows, out), random(in, out), backend.Sink{Grad: random(rows, in)}
		forwardTime += median(times(51, func() { device.Store(y, p) }))
		backwardTime += median(times(51, func() { device.ProductBack(p, y, weightGrad, backend.Matrix{}, xGrad) }))
	}
	flops := float64(rows * 8 * width * width)
	return flops / forwardTime, 2 * flops / backwardTime
}

// colouringSeconds times, on one thread, the exact plan of all the data as one batch.
func colouringSeconds(path string, depth int) (float64, *dataset.Dataset, error) {
	data, err := dataset.Read(context.Background(), path, dataset.Options{})
	if err != nil {
		return 0, nil, err
	}
	if data.Split == nil {
		return 0, nil, errors.New(path + " has no split")
	}
	return median(times(3, func() {
		builder := fold.Builder{Set: data.Graphs, Needs: fold.Needs{Layers: depth}}
		builder.Build(new(fold.Plan), data.Graphs.All(), 0)
	})), data, nil
}
