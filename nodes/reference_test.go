package nodes

import (
	"fmt"
	"math"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

type rows = [][]float64

// reference computes a model's outputs in float64 from a dense adjacency, by PyTorch Geometric's formulas.
type reference struct {
	*model.Model
	edges rows // to × from
}

func referenceOutputs(m *model.Model, data *dataset.Nodes) (outputs []float32) {
	r := reference{m, fill(data.Count, data.Count, func(_, _ int) float64 { return 0 })}
	for i, u := range data.Edges.From {
		v, weight := data.Edges.To[i], float64(graph.WeightAt(data.Edges.Weight, i))
		if r.edges[v][u] = max(r.edges[v][u], weight); !m.Directed {
			r.edges[u][v] = r.edges[v][u]
		}
	}
	h := fill(data.Count, data.Width, func(v, i int) float64 {
		x := float64(data.Features[v*data.Width+i])
		for _, tail := range m.Network.Nodes.Tails {
			if z := (x - tail.Centre) / tail.Spread; tail.Column == i {
				x = math.Copysign(math.Log(math.Abs(z)+math.Sqrt(z*z+1)), z)
			}
		}
		return (x - m.Network.Nodes.Mean[i]) / m.Network.Nodes.Deviation[i]
	})
	var each []rows
	for layer := range m.Network.Layers {
		name, bare := fmt.Sprint("layers.", layer), layer == m.Network.Layers-1 && m.Network.Jump == ""
		if h = r.conv(name, h, bare); !bare {
			h = r.activated(name+".norm", h)
		}
		each = append(each, h)
	}
	if m.Network.Jump != "" {
		h = r.jumped(each)
	}
	for _, row := range h {
		for _, x := range row {
			outputs = append(outputs, float32(x))
		}
	}
	return outputs
}

func fill(n, cols int, cell func(i, j int) float64) rows {
	m := make(rows, n)
	for i := range m {
		for j := range cols {
			m[i] = append(m[i], cell(i, j))
		}
	}
	return m
}

func times(a, b rows) rows {
	return fill(len(a), len(b[0]), func(i, j int) (sum float64) {
		for k, x := range a[i] {
			sum += x * b[k][j]
		}
		return sum
	})
}

func total(row []float64) (sum float64) {
	for _, x := range row {
		sum += x
	}
	return sum
}

func (r reference) tensor(name string) rows {
	t := r.Weights[name]
	return fill(t.Shape[0], t.Shape[1], func(i, j int) float64 { return float64(t.Data[i*t.Shape[1]+j]) })
}

func (r reference) biased(name string, h rows) rows {
	if r.Weights[name+".bias"].Data == nil {
		return h
	}
	bias := r.tensor(name + ".bias")[0]
	return fill(len(h), len(bias), func(i, j int) float64 { return h[i][j] + bias[j] })
}

func (r reference) linear(name string, h rows) rows {
	return r.biased(name, times(h, r.tensor(name+".weight")))
}

func (r reference) jumped(each []rows) rows {
	nodes, width, weight := len(each[0]), r.Network.Width, rows{}
	switch r.Network.Jump {
	case nn.JumpCat:
		for layer := range each {
			weight = append(weight, r.tensor(fmt.Sprint("head.weight.", layer))...)
		}
		return r.biased("head", times(fill(nodes, len(weight), func(v, j int) float64 { return each[j/width][v][j%width] }), weight))
	case nn.JumpMax:
		return r.linear("head", fill(nodes, width, func(v, j int) float64 {
			largest := math.Inf(-1)
			for _, h := range each {
				largest = max(largest, h[v][j])
			}
			return largest
		}))
	}
	return r.linear("head", each[len(each)-1])
}

// activated applies the activation, and the batch norm if the model has one of that name.
func (r reference) activated(name string, h rows) rows {
	act := func(h rows) rows {
		return fill(len(h), len(h[0]), func(i, j int) float64 { return max(h[i][j], r.Network.Slope*h[i][j]) })
	}
	if r.Network.ActivateFirst {
		return r.normalised(name, act(h))
	}
	return act(r.normalised(name, h))
}

func (r reference) normalised(name string, h rows) rows {
	if r.Weights[name+".mean"].Data == nil {
		return h
	}
	of := func(part string) []float64 { return r.tensor(name + "." + part)[0] }
	weight, bias, mean, variance := of("weight"), of("bias"), of("mean"), of("variance")
	return fill(len(h), len(mean), func(i, j int) float64 {
		return weight[j]*(h[i][j]-mean[j])/math.Sqrt(variance[j]+1e-5) + bias[j]
	})
}

func (r reference) weighed(a rows, weight func(v, u int) float64) rows {
	return fill(len(a), len(a), func(v, u int) float64 {
		if a[v][u] == 0 {
			return 0
		}
		return a[v][u] * weight(v, u)
	})
}

func (r reference) means(a rows) rows {
	return r.weighed(a, func(v, _ int) float64 { return 1 / total(a[v]) })
}

func (r reference) conv(name string, h rows, bare bool) rows {
	n := len(h)
	looped := fill(n, n, func(v, u int) float64 { return map[bool]float64{true: 1, false: r.edges[v][u]}[u == v] })
	plus := func(a, b rows, factor float64) rows {
		return fill(n, len(a[0]), func(i, j int) float64 { return a[i][j] + factor*b[i][j] })
	}
	switch {
	case r.Network.MeanGCN:
		return r.linear(name+".linear", times(r.means(looped), h))
	case r.Network.Model == "gcn":
		return r.linear(name+".linear", times(r.weighed(looped, func(v, u int) float64 { return 1 / math.Sqrt(total(looped[v])*total(looped[u])) }), h))
	case r.Network.Model == "sage":
		return plus(r.linear(name+".senders", times(r.means(r.edges), h)), times(h, r.tensor(name+".own")), 1)
	case r.Network.Model == "gin":
		summed := plus(times(r.edges, h), h, 1+r.tensor(name + ".eps")[0][0])
		return r.linear(name+".contract", r.activated(name+".expand_norm", r.linear(name+".expand", summed)))
	}
	joined := make(rows, n)
	for head := range nn.MaxHeads {
		name := fmt.Sprint(name, ".heads.", head)
		if r.Weights[name+".weight"].Data == nil {
			break
		}
		z := times(h, r.tensor(name+".weight"))
		sent, received := times(z, r.tensor(name+".score.senders")), times(z, r.tensor(name+".score.receivers"))
		attention := r.means(r.weighed(looped, func(v, u int) float64 {
			score := sent[u][0] + received[v][0]
			return math.Exp(max(score, 0.2*score))
		}))
		for v, row := range times(attention, z) {
			joined[v] = append(joined[v], row...)
		}
	}
	if outputs := r.Network.Outputs; bare {
		all := joined
		joined = fill(n, outputs, func(v, j int) (mean float64) {
			for ; j < len(all[v]); j += outputs {
				mean += all[v][j] * float64(outputs) / float64(len(all[v]))
			}
			return mean
		})
	}
	return r.biased(name, joined)
}
