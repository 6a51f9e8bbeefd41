package nn

import (
	"fmt"
	"math"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/gputest"
)

func TestTheGPUAgreesWithTheCPU(t *testing.T) {
	for seed := range uint64(6 * variants) {
		mode := []string{"exact", "off", "1", "random:0.5"}[seed/3%4]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := randomTrial(seed, 4+int(seed%13), variant(seed, Architecture{Layers: 1 + int(seed%4), Width: 5 + int(seed*7%140)})).folded(mode)
			tr.expectSame(t, tr.runOn(gputest.Open(t, backend.F32)), 2e-5)
		})
	}
}

// distance returns ‖got − want‖ / ‖want‖ over all the arrays.
func distance(got, want map[string][]float32) float64 {
	var off, length float64
	for name, values := range want {
		for i, x := range values {
			off, length = off+math.Pow(float64(got[name][i]-x), 2), length+float64(x)*float64(x)
		}
	}
	return math.Sqrt(off / length)
}

func (o outcome) gradientArrays() map[string][]float32 {
	arrays := map[string][]float32{}
	for name, grad := range o.grads {
		arrays[name] = grad.Data
	}
	return arrays
}

// expectClose holds each precision to the CPU's results. Gradients stray further than
// outputs, since rounding moves some ReLUs' inputs across zero.
func (tr trial) expectClose(t *testing.T) {
	want := tr.run(2)
	for precision, most := range map[backend.Precision][2]float64{backend.F32: {1e-4, 5e-3}, backend.TF32: {5e-3, 0.1}, backend.BF16: {0.05, 0.3}} {
		got := tr.runOn(gputest.Open(t, precision))
		outputs := func(o outcome) map[string][]float32 { return map[string][]float32{"": o.inferred, "t": o.trained} }
		off := [2]float64{distance(outputs(got), outputs(want)), distance(got.gradientArrays(), want.gradientArrays())}
		if t.Logf("%v: outputs are off by %.1e, gradients by %.1e", precision, off[0], off[1]); !(off[0] <= most[0] && off[1] <= most[1]) {
			t.Errorf("%v: that is more than %g", precision, most)
		}
	}
}

func TestEachPrecisionIsCloseToTheCPU(t *testing.T) {
	data, err := dataset.Read(t.Context(), "../examples/nci", dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range []uint64{0, 16, 19, 25} {
		newTrial(data.Graphs, data.Graphs.All()[:200], variant(v, Architecture{Layers: 3, Width: 40}), 1).expectClose(t)
	}
}

func TestEachPrecisionIsCloseToTheCPUOnPublishedData(t *testing.T) {
	gputest.NeedReal(t)
	for path, graphs := range map[string]int{"graphs/ogbg_molhiv": 4096, "tu/ENZYMES.zip": 600, "tu/BZR_MD.zip": 128} {
		for _, c := range []struct {
			mode    string
			variant uint64
		}{{"exact", 0}, {"off", 0}, {"3", 19}} {
			t.Run(path+"/"+c.mode, func(t *testing.T) {
				a := variant(c.variant, Architecture{Layers: 3, Width: 150})
				data, _, order := published(t, path, a)
				newTrial(data.Graphs, order[:graphs], a, 1).folded(c.mode).expectClose(t)
			})
		}
	}
}
