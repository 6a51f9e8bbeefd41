package nn

import "github.com/graphfold/graphfold/internal/tape"

// mlp is linear, batch norm with the form's activation, and linear. Its input may come in parts, side by side.
type mlp struct {
	parts  []*tape.Param
	bias   *tape.Param
	norm   tape.Norm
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
	m.bias, m.norm = ps.add(name+".expand.bias", 1, hidden, linearStart(inputs)), newNorm(ps, name+".expand_norm", hidden)
	m.second = newLinear(ps, name+".contract", hidden, outputs)
	return m
}

// newPlainMLP maps the width to itself. OGB's are twice as wide inside.
func newPlainMLP(ps *params, name string, c Config) mlp {
	hidden := c.Width
	if c.Form == OGB {
		hidden *= 2
	}
	return newMLP(ps, name, c, hidden, c.Width, part{"weight", c.Width})
}

func (m mlp) forward(t *tape.Tape, count []float32, parts ...*tape.Value) *tape.Value {
	terms, bias := make([]*tape.Value, len(parts)), m.bias
	for i, x := range parts {
		terms[i], bias = t.Linear(x, m.parts[i], bias), nil
	}
	return m.second.forward(t, t.Normalize(t.Sum(terms...), count, m.norm, m.around))
}
