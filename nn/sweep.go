package nn

import (
	"maps"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/tape"
)

// Sweep is an exact pass over a large graph. Each layer goes through the nodes a run at a time, so
// the pass holds one run's plan, what this layer reads of all nodes, and what the next will.
type Sweep struct {
	Links    fold.Links
	Features func(dst []float32, node int32) // standardised
	Ranks    *ranks.Group                    // each computes a share of every run, and all get the whole

	// OnRun, which is optional, sees each layer's input for the nodes from first on. It may use the device.
	OnRun func(layer, first int, rows backend.Matrix)
	// OnLayer, which is optional and not for attention, sees that input whole. No layer is then held in a narrower form.
	OnLayer func(layer int, rows backend.Matrix)
}

// NeedsSweep reports whether the plan and layers of a whole graph are too large for one batch, which is quicker to repeat.
func (c Config) NeedsSweep(nodes, entries int) bool {
	return 4*nodes*(c.Nodes.Columns()+2*c.Width)+8*entries > 1<<30
}

// RunOf returns how many of a graph's nodes make a run. Attention scores all nodes for each run, so runs are few.
func RunOf(nodes int) int { return max(nodes/32+1, 64) }

// swept is what a layer reads of every node: its input, or if those are narrower, that input's products with its weights.
type swept struct {
	rows, known backend.Matrix // the second is a jump's
	products    map[*tape.Param]backend.Matrix
}

// sweptFor returns matrices that have no memory yet.
func (n *Network) sweptFor(layer, nodes int, whole bool) swept {
	half := n.device.Traits().Precision == backend.BF16
	s := swept{rows: backend.Matrix{Rows: nodes, Cols: n.config.shapeOf(layer).inputs, Half: half && layer > 0}}
	products, floats := map[*tape.Param]backend.Matrix{}, 0
	_, weights := n.layers[layer].weights()
	for _, weight := range weights {
		products[weight] = backend.Matrix{Rows: nodes, Cols: weight.Value.Cols, Half: half}
		floats += products[weight].Floats()
	}
	if n.config.Model == "gat" || floats < s.rows.Floats() && !whole {
		s = swept{products: products}
	}
	if cols := map[Jump]int{JumpMax: n.config.Width, JumpCat: n.config.Outputs}[n.config.Jump]; layer > 0 && cols > 0 {
		s.known = backend.Matrix{Rows: nodes, Cols: cols, Half: half}
	}
	return s
}

func (s *swept) matrices() []backend.Matrix {
	return append(slices.Collect(maps.Values(s.products)), s.rows, s.known)
}

func (s *swept) allocate(n *Network) {
	for _, m := range []*backend.Matrix{&s.rows, &s.known} {
		if m.Rows > 0 {
			*m = n.allocate(*m)
		}
	}
	for weight, m := range s.products {
		s.products[weight] = n.allocate(m)
	}
}

func (s *swept) free() {
	for _, m := range s.matrices() {
		if m.Exists() {
			m.Memory.Free()
		}
	}
	*s = swept{}
}

// SweepBytes returns the most that a sweep over so many nodes holds on the device, apart from one run's pass.
func (n *Network) SweepBytes(nodes int) (most int) {
	before := 0
	for layer := range n.layers {
		s, bytes := n.sweptFor(layer, nodes, false), 0
		for _, m := range s.matrices() {
			bytes += 4 * m.Floats()
		}
		most, before = max(most, before+bytes), bytes
	}
	return most
}

// Sweep returns the targets × Config.Outputs. With no targets it ends at the last layer's input.
func (n *Network) Sweep(s Sweep, targets []int32) (outputs []float32) {
	var now, next swept
	defer now.free()
	defer next.free()
	all, last := graph.Numbers(s.Links.Nodes()), len(n.layers)-1
	run, source := RunOf(len(all)), features{fill: s.Features}
	for layer := range n.layers {
		if layer < last || len(targets) > 0 || s.OnLayer != nil {
			next = n.sweptFor(layer, len(all), s.OnLayer != nil)
			next.allocate(n)
		}
		for nodes := range slices.Chunk(all, run) {
			first := int(nodes[0])
			n.tape.BeginInference()
			rows := backend.Matrix{Rows: len(nodes), Cols: n.config.shapeOf(layer).inputs}
			if next.rows.Exists() {
				rows = next.rows.Window(first, len(nodes))
			} else {
				rows = n.device.Arena().Like(rows)
			}
			if layer == 0 {
				source.upload(n.device, rows, nodes)
			} else {
				h, known := n.sweepRun(s, layer-1, now, nodes)
				if n.tape.CopyTo(rows, h); next.known.Exists() {
					n.tape.CopyTo(next.known.Window(first, len(nodes)), known)
				}
			}
			for weight, m := range next.products {
				n.device.Store(m.Window(first, len(nodes)), &backend.Product{X: rows, Weight: weight.Value})
			}
			if s.OnRun != nil {
				s.OnRun(layer, first, rows)
			}
		}
		now.free()
		if now, next = next, now; s.OnLayer != nil {
			s.OnLayer(layer, now.rows)
		}
	}
	outputs = make([]float32, len(targets)*n.config.Outputs)
	for first := 0; first < len(targets); first += run {
		n.tape.BeginInference()
		h, _ := n.sweepRun(s, last, now, targets[first:min(first+run, len(targets))])
		n.tape.Download(outputs[first*n.config.Outputs:], h)
	}
	return outputs
}

// sweepRun returns a layer's rows for some nodes, and what a jump has made of the layers so far.
func (n *Network) sweepRun(s Sweep, layer int, from swept, nodes []int32) (h, known *tape.Value) {
	own := nodes
	if len(nodes) >= s.Ranks.Size() {
		own = ranks.Cut(s.Ranks.Shard(), nodes)
	}
	if n.run == nil {
		n.run = n.NewBatch()
	}
	(&fold.Reach{Needs: n.Needs()}).BuildRows(&n.run.Plan, s.Links, own)
	n.wireNodes(n.run, false)
	n.device.Use(n.run.wiring)
	t, at := n.tape, n.run.nodeStage(0)
	if at.exchange = new(exchange); from.products != nil {
		at.sendsFirst, at.product = true, func(t *tape.Tape, weight *tape.Param) *tape.Value { return t.Fixed(from.products[weight]) }
	}
	if from.known.Exists() {
		known = t.Fixed(from.known)
	}
	if h = n.layers[layer].forward(t, t.Fixed(from.rows), at); n.jump != nil {
		h, known = n.jump.forward(t, layer, h, known, at)
	}
	if len(own) < len(nodes) {
		return n.fromAllRanks(s.Ranks, h), n.fromAllRanks(s.Ranks, known)
	}
	return h, known
}

// fromAllRanks returns every rank's rows of v, which may be nil.
func (n *Network) fromAllRanks(g *ranks.Group, v *tape.Value) *tape.Value {
	if v == nil {
		return nil
	}
	rows, cols := v.Shape()
	cells := make([]float32, rows*cols)
	n.tape.Download(cells, v)
	cells = ranks.Concat(g, cells)
	return n.tape.Constant(len(cells)/cols, cols, cells)
}
