package nn

import "github.com/graphfold/graphfold/internal/tape"

// mlp is linear, batch norm with the form's activation, and linear. Its input may come in parts, side by side.
type mlp struct {
	parts  []*tape.Param
	bias   *tape.Param
	norm   *tape.Norm // optional
	around tape.Around
	second linear
}

type part struct {
	name  string
	width int
}

func newMLP(ps *params, name string, c Config, hidden, outputs int, parts ...part) mlp {
	m, inputs := mlp{around: aroundNorm(c)}, 0
	for _, p := range parts {
		inputs += p.width
	}
	for _, p := range parts {
		m.parts = append(m.parts, ps.addWeight(name+".expand."+p.name, p.width, hidden, linearStart(inputs)))
	}
	if c.Form != Lean && !c.cancelsBias(!c.NoInnerNorm) {
		m.bias = ps.add(name+".expand.bias", 1, hidden, linearStart(inputs))
	}
	normWeight := float32(1)
	if c.Form == Lean {
		normWeight = leanNormWeight
	}
	if !c.NoInnerNorm {
		m.norm = new(newScaledNorm(ps, name+".expand_norm", hidden, normWeight))
	}
	m.second = newLinear(ps, name+".contract", hidden, outputs)
	return m
}

// newPlainMLP has the network's width inside, and OGB's have twice that.
func newPlainMLP(ps *params, name string, c Config, s shape) mlp {
	hidden := s.inner
	if c.Form == OGB {
		hidden *= 2
	}
	return newMLP(ps, name, c, hidden, s.outputs, part{"weight", s.inputs})
}

func (m mlp) forward(t *tape.Tape, count []float32, parts ...*tape.Value) *tape.Value {
	terms, bias := make([]*tape.Value, len(parts)), m.bias
	for i, x := range parts {
		terms[i], bias = t.Linear(x, m.parts[i], bias), nil
	}
	return m.finish(t, count, t.Sum(terms...))
}

// finish goes on from the first linear map's output.
func (m mlp) finish(t *tape.Tape, count []float32, expanded *tape.Value) *tape.Value {
	return m.second.forward(t, activate(t, expanded, count, m.norm, m.around))
}
