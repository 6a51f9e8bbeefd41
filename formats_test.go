package graphfold

import (
	"math"
	"testing"

	"github.com/graphfold/graphfold/internal/nodetest"
)

// The values are those that the build which wrote the files gave.
func TestFilesOfFormats3And4StillWork(t *testing.T) {
	const dir = "testdata/v3/"
	opts := RunOptions{Probabilities: true}
	expect := func(name string, p *Predictions, want ...float64) {
		for i, x := range want {
			if !(math.Abs(p.Values[i]-x) <= 1e-5) {
				t.Errorf("%s: value %d is %g, want %g", name, i, p.Values[i], x)
			}
		}
	}
	for name, want := range map[string][]float64{"codes": {0.166608, 0.653880}, "vng": {0.215574, 0.578992}, "degree": {0.056393, 0.078728}} {
		expect(name, nodetest.Must(PredictNew(t.Context(), nodetest.Must(LoadBundle(dir+name+".bundle")), "examples/new_accounts", Asking{}, opts)), want...)
	}
	expect("nodes", nodetest.Must(Predict(t.Context(), nodetest.Must(Load(dir+"nodes.safetensors")), "examples/accounts", opts)), 0.135794, 0.579120)
	expect("tails", nodetest.Must(Predict(t.Context(), nodetest.Must(Load("testdata/v4/nodes.safetensors")), "examples/accounts", opts)), 0.226474, 0.422776)
	expect("molecules", nodetest.Must(Predict(t.Context(), nodetest.Must(Load(dir+"molecules.safetensors")), "examples/library.smi", RunOptions{})), 3.155681)
}
