package nn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/graphtest"
)

const testDescriptors = 3

// described gives the trial's graphs descriptors, of which some are missing, and takes them in reverse.
func (tr trial) described() trial {
	rng := rand.New(rand.NewPCG(3, 3))
	tr.set.DescriptorColumns, tr.set.Descriptors = testDescriptors, make([]float32, testDescriptors*tr.set.Len())
	uniform(50)(tr.set.Descriptors, rng)
	tr.set.Descriptors[4] = float32(math.NaN())
	for i := range tr.graphs {
		tr.graphs[i] = int32(len(tr.graphs) - 1 - i)
	}
	tr.config.Descriptors = DescriptorEncoding(tr.set, tr.graphs)
	tr.weights = tr.config.InitialWeights(1)
	return tr
}

func TestDescriptorsAreStandardisedByTheTrainingGraphs(t *testing.T) {
	set, nan := graphtest.Rings(3, 3, 3, 3), float32(math.NaN())
	set.DescriptorColumns, set.Descriptors = 2, []float32{1, 7, nan, 7, 5, 7, 103, 9}
	got := DescriptorEncoding(set, []int32{0, 1, 2}).appendDescriptors(nil, set, []int32{3, 1, 0})
	near(t, "descriptors", got, []float32{50, 2, 0, 0, -1, 0}, 0)
}

func TestTheHeadIsALinearMapOfVectorsAndDescriptors(t *testing.T) {
	for seed := range uint64(6 * variants) {
		tr := randomTrial(seed, 9, variant(seed, Architecture{Layers: 2, Width: 18, Dropout: 0.5})).described()
		device := cpu.New(1)
		n, c := New(device, tr.config, tr.weights), tr.config
		b := tr.batch(n)
		got, vectors := make([]float32, len(tr.graphs)*c.Outputs), make([]float32, len(tr.graphs)*c.VectorWidth())
		n.InferWithVectors(got, vectors, b)
		near(t, "outputs", got, infer(n, b), 1e-6)
		device.Close()

		var want []float32
		for i := range tr.graphs {
			for output, sum := range tr.weights["head.bias"].Data {
				for j, x := range vectors[i*c.VectorWidth():][:c.VectorWidth()] {
					sum += x * tr.weights["head.weight"].Data[j*c.Outputs+output]
				}
				for j, x := range c.Descriptors.appendDescriptors(nil, tr.set, tr.graphs[i:i+1]) {
					sum += x * tr.weights["head.descriptors"].Data[j*c.Outputs+output]
				}
				want = append(want, sum)
			}
		}
		near(t, "outputs", got, want, 1e-5)
	}
}

func TestTheGradientOfTheDescriptorsWeight(t *testing.T) {
	tr := randomTrial(1, 9, Architecture{Model: "gin", Layers: 2, Width: 8}).described()
	o, want := tr.run(1), make([]float32, testDescriptors*2)
	for i, x := range tr.config.Descriptors.appendDescriptors(nil, tr.set, tr.graphs) {
		for output := range 2 {
			at := i/testDescriptors*2 + output
			want[i%testDescriptors*2+output] += x * 2 * (o.trained[at] - tr.labels[at]) / float32(len(tr.labels))
		}
	}
	near(t, "gradient", o.grads["head.descriptors"].Data, want, 1e-5)
	tr.folded("off").expectSame(t, o, 2e-5)
}

func TestDescriptorsOnTheGPU(t *testing.T) {
	tr := sequenceTrial(0).described()
	tr.expectSame(t, tr.runOn(gputest.Open(t, backend.F32)), 2e-5)
	tr.expectClose(t)
}
