package nn

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/gputest"
)

const testPositions, testClasses = 3, 19

// sequenceTrial has a class to learn at each position.
func sequenceTrial(seed uint64) trial {
	tr := randomTrial(seed, 12, variant(seed, Architecture{Layers: 2, Width: 18, Dropout: float64(seed%2) / 4}))
	tr.config.Outputs, tr.config.Positions, tr.loss = testPositions*testClasses, testPositions, CrossEntropy
	tr.weights, tr.labels = tr.config.InitialWeights(seed), nil
	rng := rand.New(rand.NewPCG(seed, 2))
	for range len(tr.graphs) * testPositions {
		tr.labels = append(tr.labels, float32(rng.IntN(testClasses)))
	}
	return tr
}

// at returns the network that has only one position's head.
func (tr trial) at(position int) trial {
	one := tr
	one.config.Outputs, one.config.Positions, one.weights, one.labels = testClasses, 0, maps.Clone(tr.weights), nil
	maps.DeleteFunc(one.weights, func(name string, _ Tensor) bool { return strings.HasPrefix(name, "head.") })
	for _, part := range []string{".weight", ".bias"} {
		one.weights["head"+part] = tr.weights[fmt.Sprint("head.", position, part)]
	}
	for row := range slices.Chunk(tr.labels, testPositions) {
		one.labels = append(one.labels, row[position])
	}
	return one
}

// PyG vouches for one head, and the loss of several is the mean of theirs.
func TestSeveralHeadsAreTheMeanOfSingleOnes(t *testing.T) {
	for seed := range uint64(6 * variants) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := sequenceTrial(seed)
			got := tr.run(1)
			mean := outcome{grads: Weights{}, after: got.after, trained: got.trained, inferred: make([]float32, len(got.inferred))}
			for position := range testPositions {
				one := tr.at(position).run(1)
				mean.loss += one.loss / testPositions
				for g := range tr.graphs {
					copy(mean.inferred[(g*testPositions+position)*testClasses:], one.inferred[g*testClasses:][:testClasses])
				}
				for name, grad := range one.grads {
					if name = strings.Replace(name, "head.", fmt.Sprint("head.", position, "."), 1); mean.grads[name].Data == nil {
						mean.grads[name] = Tensor{Data: make([]float32, len(grad.Data))}
					}
					for i, cell := range grad.Data {
						mean.grads[name].Data[i] += cell / testPositions
					}
				}
			}
			near(t, "loss", []float32{float32(got.loss)}, []float32{float32(mean.loss)}, 1e-6)
			tr.expectSame(t, mean, 2e-5)
			tr.folded("off").expectSame(t, got, 2e-5)
		})
	}
}

func TestTheLossOfSeveralHeadsIsTheirMeanCrossEntropy(t *testing.T) {
	tr, want := sequenceTrial(1), 0.0
	outputs := make([]float32, len(tr.labels)*testClasses)
	uniform(3)(outputs, rand.New(rand.NewPCG(1, 1)))
	for i, class := range tr.labels {
		logits, total := outputs[i*testClasses:][:testClasses], 0.0
		for _, logit := range logits {
			total += math.Exp(float64(logit))
		}
		want += (math.Log(total) - float64(logits[int(class)])) / float64(len(tr.labels))
	}
	device := cpu.New(1)
	defer device.Close()
	if got := New(device, tr.config, tr.weights).MeanLoss(CrossEntropy, outputs, Labels{Values: tr.labels}); !(math.Abs(got-want) <= 2e-6) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestSeveralHeadsOnTheGPU(t *testing.T) {
	for _, seed := range []uint64{0, 16, 25} {
		tr := sequenceTrial(seed)
		tr.config.Dropout = 0
		got := tr.runOn(gputest.Open(t, backend.F32))
		tr.expectSame(t, got, 2e-5)
		near(t, "loss", []float32{float32(got.loss)}, []float32{float32(tr.run(1).loss)}, 1e-5)
		tr.expectClose(t)
	}
}

func TestOGBsModelsOfProteinsAndCodeHaveTheirPublishedSizes(t *testing.T) {
	floats := func(n int) Encoding { return Encoding{Mean: make([]float64, n)} }
	ppa := Config{Edges: floats(7), Outputs: 37}
	code := Config{Nodes: TreeEncoding([]int{98, 10030, 21}), Edges: floats(2), Outputs: 5 * 5002, Positions: 5}
	for want, c := range map[int]struct {
		model  string
		config Config
	}{1_836_942: {"gin", ppa}, 479_437: {"gcn", ppa}, 12_390_715: {"gin", code}, 11_033_210: {"gcn", code}} {
		c.config.Architecture = Architecture{Model: c.model, Layers: 5, Width: 300}.Completed()
		if got := c.config.Weights(); got != want {
			t.Errorf("%s with %d outputs has %d weights, want %d", c.model, c.config.Outputs, got, want)
		}
	}
}
