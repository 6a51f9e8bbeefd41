package nn

import (
	"fmt"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func cpuInBF16(threads int) backend.Backend {
	return cpu.NewWithPrecision(threads, kernel.Usable()[0], backend.BF16)
}

// Gradients stray further than outputs, since rounding moves some ReLUs' inputs across zero.
func TestBF16OnTheCPUIsCloseToFloat32(t *testing.T) {
	data, err := dataset.Read(t.Context(), "../examples/nci", dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	outputs := func(o outcome) map[string][]float32 {
		return map[string][]float32{"inferred": o.inferred, "trained": o.trained}
	}
	for v := range uint64(6 * variants) {
		sets := kernel.Usable()
		kernels, mode := sets[int(v+v/variants)%len(sets)], []string{"exact", "off", "2"}[v%3]
		t.Run(fmt.Sprint(v, "/", kernels.Name), func(t *testing.T) {
			tr := newTrial(data.Graphs, data.Graphs.All()[:200], variant(v, Architecture{Layers: 3, Width: 40}), 1).folded(mode)
			got, want := tr.runOn(cpu.NewWithPrecision(2, kernels, backend.BF16)), tr.run(2)
			out, grad := distance(outputs(got), outputs(want)), distance(got.gradientArrays(), want.gradientArrays())
			if t.Logf("outputs are off by %.1e, gradients by %.1e", out, grad); !(0 < out && out <= 0.08 && grad <= 0.4) {
				t.Error("want some rounding, but at most 0.08 and 0.4")
			}
		})
	}
}

func TestThreadsDoNotChangeABitInBF16(t *testing.T) {
	for seed, graphs := range []int{10, 150, 1200, 10, 150, 600} {
		tr := randomTrial(uint64(seed), graphs, variant([]uint64{0, 0, 0, 15, 46, 19}[seed], Architecture{Layers: 2, Width: 70, Dropout: 0.3, NodeDropout: true}))
		want := tr.runOn(cpuInBF16(1)).arrays()
		for _, threads := range []int{2, 3, 16} {
			for name, got := range tr.runOn(cpuInBF16(threads)).arrays() {
				near(t, name, got, want[name], 0)
			}
		}
	}
}
