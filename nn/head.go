package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/tape"
)

// head is a linear map from each graph's vector to the outputs, or one for each position of a
// sequence. In the form Lean a hidden layer with ReLU comes first. Descriptors join the first of these steps.
type head struct {
	hidden *joint // optional
	maps   []joint
}

// joint is a linear map of a graph's vector and, if it has any, of its descriptors beside that.
type joint struct {
	linear
	descriptors *tape.Param
}

func newJoint(ps *params, name string, inputs, descriptors, outputs int) joint {
	j := joint{linear: newLinear(ps, name, inputs, outputs)}
	if descriptors > 0 {
		j.descriptors = ps.addWeight(name+".descriptors", descriptors, outputs, linearStart(inputs+descriptors))
	}
	return j
}

func (j joint) forward(t *tape.Tape, x *tape.Value, b *Batch) *tape.Value {
	y := j.linear.forward(t, x)
	if j.descriptors == nil {
		return y
	}
	return t.Sum(y, t.Linear(t.Constant(b.Plan.Pool.Rows(), j.descriptors.Value.Rows, b.descriptors), j.descriptors, nil))
}

func newHead(ps *params, c Config) (h head) {
	inputs, descriptors := c.VectorWidth(), c.Descriptors.Columns()
	if c.Form == Lean {
		h.hidden = new(newJoint(ps, "hidden", inputs, descriptors, c.Width))
		inputs, descriptors = c.Width, 0
	}
	if c.Positions == 0 {
		h.maps = []joint{newJoint(ps, "head", inputs, descriptors, c.Outputs)}
	}
	for i := range c.Positions {
		h.maps = append(h.maps, newJoint(ps, fmt.Sprint("head.", i), inputs, descriptors, c.Outputs/c.Positions))
	}
	return h
}

// forward returns the outputs of each map.
func (h head) forward(t *tape.Tape, x *tape.Value, b *Batch) []*tape.Value {
	if h.hidden != nil {
		x = t.Activate(h.hidden.forward(t, x, b), tape.ReLU, 0)
	}
	if len(h.maps) > 1 {
		x = t.Share(x)
	}
	outputs := make([]*tape.Value, len(h.maps))
	for i, l := range h.maps {
		outputs[i] = l.forward(t, x, b)
	}
	return outputs
}

// download writes the maps' outputs side by side, a row for each graph.
func (n *Network) download(dst []float32, outputs []*tape.Value, graphs int) {
	if len(outputs) == 1 {
		n.tape.Download(dst, outputs[0])
		return
	}
	cols := n.config.Outputs / len(outputs)
	cells := make([]float32, graphs*cols)
	for i, part := range outputs {
		n.tape.Download(cells, part)
		for g := range graphs {
			copy(dst[g*n.config.Outputs+i*cols:], cells[g*cols:][:cols])
		}
	}
}

// upload does the reverse: it cuts rows into the columns that belong to each map. With no rows, each has nil.
func (n *Network) upload(rows []float32, graphs int) []*tape.Value {
	if len(rows) == 0 {
		return make([]*tape.Value, max(len(n.head.maps), 1))
	}
	width := len(rows) / graphs
	if len(n.head.maps) <= 1 {
		return []*tape.Value{n.tape.Constant(graphs, width, rows)}
	}
	parts, cols := make([]*tape.Value, len(n.head.maps)), width/len(n.head.maps)
	for i := range parts {
		cells := make([]float32, 0, graphs*cols)
		for g := range graphs {
			cells = append(cells, rows[g*width+i*cols:][:cols]...)
		}
		parts[i] = n.tape.Constant(graphs, cols, cells)
	}
	return parts
}
