package pyg

import (
	"fmt"

	"github.com/graphfold/graphfold/nn"
)

// link says where the cells of one of PyTorch's tensors lie among ours. Import and export follow the same links.
type link struct {
	name  string
	shape []int
	ours  []string
	placement
	// cancelled marks a bias before a batch norm. We have none, and take it off the running mean.
	cancelled bool
	// optional names the argument that leaves the tensor out if it is false.
	optional string
}

// linker lists the links of a network.
type linker struct {
	nn.Config
	shapes nn.Weights
	links  []link
	norms  []string // PyTorch's modules
}

func newLinker(c nn.Config, modules map[string]string) *linker {
	l := &linker{Config: c, shapes: c.Shapes()}
	if c.Form == nn.ForNodes {
		l.stack(modules)
	} else {
		l.ogb(modules[wholeNetwork])
	}
	return l
}

func (l *linker) stack(modules map[string]string) {
	for i := range l.Layers {
		layer := layerName(i)
		conv, norm := modules[layer], layer+".norm"
		switch l.Model {
		case "gcn":
			l.matrix(join(conv, "lin.weight"), layer+".linear.weight")
			l.bias(conv, layer+".linear", norm)
		case "sage":
			l.linear(join(conv, "lin_l"), layer+".senders", norm)
			l.matrix(join(conv, "lin_r.weight"), layer+".own").optional = "root_weight"
		case "gin":
			l.cells(join(conv, "eps"), []int{1}, layer+".eps")
			l.mlp(modules[layer+".expand"], modules[layer+".expand_norm"], modules[layer+".contract"], layer)
		case "gat":
			l.gat(conv, layer)
		}
		l.norm(modules[norm], norm)
	}
	if l.Jump == nn.JumpCat {
		l.joinedHead(modules["head"])
	} else if l.Jump != "" {
		l.linear(modules["head"], "head", "")
	}
}

func (l *linker) gat(conv, layer string) {
	weights := l.numbered(layer + ".heads.%d.weight")
	l.matrix(join(conv, "lin.weight"), weights...)
	scores := []int{1, len(weights), l.shapes[weights[0]].Shape[1]}
	l.cells(join(conv, "att_src"), scores, l.numbered(layer+".heads.%d.score.senders")...)
	l.cells(join(conv, "att_dst"), scores, l.numbered(layer+".heads.%d.score.receivers")...)
	l.bias(conv, layer, layer+".norm")
}

func (l *linker) joinedHead(head string) {
	inputs := l.Layers * l.Width
	l.add(join(head, "weight"), []int{l.Outputs, inputs}, l.numbered("head.weight.%d"), placement{rows: l.Width, cols: l.Outputs, gap: l.Width, stride: inputs})
	l.bias(head, "head", "")
}

func (l *linker) ogb(prefix string) {
	module := func(format string, args ...any) string { return join(prefix, fmt.Sprintf("gnn_node."+format, args...)) }
	l.tables(join(prefix, atomTables), "nodes.table", l.Nodes)
	for i := range l.Layers {
		layer, conv := layerName(i), module("convs.%d", i)
		l.tables(join(prefix, bondTables(i)), layer+".edges.table", l.Edges)
		if l.Model == "gin" {
			l.cells(conv+".eps", []int{1}, layer+".eps")
			l.mlp(conv+".mlp.0", conv+".mlp.1", conv+".mlp.3", layer)
		} else {
			l.linear(conv+".linear", layer+".linear", "")
			l.cells(conv+".root_emb.weight", []int{1, l.Width}, layer+".root")
		}
		l.norm(module("batch_norms.%d", i), layer+".norm")
		if update, mlp := fmt.Sprint("virtual.", i), module("mlp_virtualnode_list.%d", i); l.VirtualNode && i < l.Layers-1 {
			l.mlp(mlp+".0", mlp+".1", mlp+".3", update)
			l.norm(mlp+".4", update+".norm")
		}
	}
	if l.VirtualNode {
		l.cells(module("virtualnode_embedding.weight"), []int{1, l.Width}, "virtual.start")
	}
	l.linear(join(prefix, "graph_pred_linear"), "head", "")
}

func (l *linker) mlp(expand, norm, contract, ours string) {
	l.linear(expand, ours+".expand", ours+".expand_norm")
	l.norm(norm, ours+".expand_norm")
	l.linear(contract, ours+".contract", "")
}

func (l *linker) linear(module, ours, norm string) {
	l.matrix(join(module, "weight"), ours+".weight")
	l.bias(module, ours, norm)
}

// bias takes the name of the batch norm that may follow.
func (l *linker) bias(module, ours, norm string) {
	name, cancelled := ours+".bias", !l.has(ours+".bias")
	if cancelled {
		name = norm + ".mean"
	}
	k := l.vector(join(module, "bias"), name)
	k.cancelled, k.optional = cancelled, "bias"
}

// norm passes over one that the network lacks.
func (l *linker) norm(module, ours string) {
	if !l.has(ours + ".mean") {
		return
	}
	l.norms = append(l.norms, module)
	for _, names := range [][2]string{{"weight", "weight"}, {"bias", "bias"}, {"running_mean", "mean"}, {"running_var", "variance"}} {
		l.vector(join(module, names[0]), ours+"."+names[1])
	}
}

// tables lays the embeddings of all columns one below another.
func (l *linker) tables(list, ours string, e nn.Encoding) {
	first := 0
	for column, values := range e.Categories {
		l.cells(fmt.Sprintf("%s.%d.weight", list, column), []int{len(values), l.Width}, ours).first = first
		first += len(values) * l.Width
	}
}

// matrix transposes outputs × inputs, and shares the outputs among some heads.
func (l *linker) matrix(name string, heads ...string) *link {
	inputs, outputs := l.shapes[heads[0]].Shape[0], l.shapes[heads[0]].Shape[1]
	return l.add(name, []int{len(heads) * outputs, inputs}, heads, placement{rows: inputs, cols: outputs, gap: inputs * outputs, stride: inputs})
}

func (l *linker) vector(name, ours string) *link {
	return l.cells(name, l.shapes[ours].Shape[1:], ours)
}

// cells keeps the order, and cuts the tensor into equal parts.
func (l *linker) cells(name string, shape []int, parts ...string) *link {
	each := count(shape) / len(parts)
	return l.add(name, shape, parts, placement{rows: each, cols: 1, gap: each, stride: each})
}

func (l *linker) add(name string, shape []int, ours []string, p placement) *link {
	l.links = append(l.links, link{name: name, shape: shape, ours: ours, placement: p})
	return &l.links[len(l.links)-1]
}

func (l *linker) has(ours string) bool { return l.shapes[ours].Shape != nil }

// numbered lists our tensors that a format names.
func (l *linker) numbered(format string) (names []string) {
	for l.has(fmt.Sprintf(format, len(names))) {
		names = append(names, fmt.Sprintf(format, len(names)))
	}
	return names
}

func count(shape []int) int {
	cells := 1
	for _, size := range shape {
		cells *= size
	}
	return cells
}
