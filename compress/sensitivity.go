package compress

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// rehearsal returns the request in which some known nodes arrive as if new.
func (s *source) rehearsal() request {
	const mostArrivals = 8192
	return arrival(s.Graph, s.knownAs, s.dataNodes(s.shuffled()[:min((len(s.Nodes)+2)/3, mostArrivals)]))
}

// sensitivity returns the matrix G for which an error δ in a node's joined messages costs about δᵀGδ. It sums the outer products
// of the gradients that the margins of a rehearsal send to the exact messages, which it frees. It needs no labels, and no node that is not known.
func (s *source) sensitivity(r request, exact *storedMessages) *mat.Dense {
	defer exact.free()
	width := messageWidth(s.Model.Network)
	g := mat.NewDense(width, width, nil)
	if len(r.known) > 0 {
		g = s.gradientGram(exact, r, rivalLabels(s.Model.Task, s.outputs(exact, r), s.seed()))
	}
	// The ridge stands for all that the sample has missed.
	ridge := max(0.1*mat.Trace(g)/float64(width), 1e-30)
	for i := range width {
		g.Set(i, i, g.At(i, i)+ridge)
	}
	return g
}

func (s *source) dataNodes(places []int32) []int32 {
	nodes := make([]int32, len(places))
	for i, place := range places {
		nodes[i] = s.Nodes[place]
	}
	return nodes
}

// rivalLabels returns each node's second likeliest class, toward which its loss's gradient is that of its margin. Other tasks get coin tosses.
func rivalLabels(task model.Task, outputs []float32, seed uint64) (labels []float32) {
	if task.Kind != model.MultiClass {
		rng := rand.New(rand.NewPCG(seed, 0))
		for range outputs {
			labels = append(labels, float32(rng.IntN(2)))
		}
		return labels
	}
	for classes := task.Outputs(); len(outputs) > 0; outputs = outputs[classes:] {
		outputs[argmax(outputs[:classes])] = -math.MaxFloat32
		labels = append(labels, float32(argmax(outputs[:classes])))
	}
	return labels
}

func argmax(row []float32) (best int) {
	for i, x := range row {
		if x > row[best] {
			best = i
		}
	}
	return best
}

// gradientGram takes one step of training, with no dropout, on a copy of the network.
func (s *source) gradientGram(exact *storedMessages, r request, labels []float32) *mat.Dense {
	var grads []dense.Matrix
	for i, table := range exact.tables {
		grads = append(grads, s.space.New(table.Value.Shape()))
		exact.tables[i].Grad = grads[i]
	}
	config := s.Model.Network
	config.Dropout = 0
	network := nn.New(s.device, config, s.Model.Weights)
	b := network.NewBatch()
	exact.plan(b, s.reach, r)
	network.Prepare(b, r.features, true)
	nn.NewLearner(network, s.Model.Task.Loss(), 0).Step(b, labels)
	return s.space.Gram(dense.Join(grads))
}
