package pyg

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/nn"
)

// fixedArguments are those of each layer that change its outputs and leave no tensor, with the one value that we compute.
var fixedArguments = map[string][][2]string{
	"gcn":  {{"aggr", "add"}, {"normalize", "true"}, {"add_self_loops", "true"}, {"improved", "false"}},
	"sage": {{"aggr", "mean"}, {"normalize", "false"}},
	"gin":  {{"aggr", "add"}},
	"gat":  {{"aggr", "add"}, {"add_self_loops", "true"}, {"negative_slope", "0.2"}},
}

// layerSize is what a layer's tensors tell. Inner is a GIN's.
type layerSize struct {
	inputs, outputs, heads, inner int
	averaged                      bool
}

func layerName(i int) string { return fmt.Sprint("layers.", i) }

// readStack finds the network of a model for nodes.
func (r *reading) readStack() {
	c, modules := &r.model.Network, r.model.Imported.Modules
	kind, convs := r.findConvs()
	if r.err != nil {
		return
	} else if len(convs) > nn.MaxLayers {
		r.failf("it has over %d layers, which is the limit", nn.MaxLayers)
		return
	}
	c.Model, c.Form, c.Layers = kind, nn.ForNodes, len(convs)
	r.readStackArguments()
	heads := outside(r.matrices(), convs)
	if len(heads) > 1 {
		r.failf("it has the linear layers %s beside its convs, and only one, after them, can be imported", some(heads))
	}
	sizes := make([]layerSize, len(convs))
	for i, conv := range convs {
		modules[layerName(i)] = conv
		sizes[i] = r.readConv(i, conv, i == len(convs)-1 && len(heads) == 0)
	}
	first, last, hidden := sizes[0], sizes[len(sizes)-1], sizes
	c.Width, c.Heads = first.outputs, first.heads
	if len(heads) > 0 {
		modules["head"] = heads[0]
		r.readJump(heads[0])
	} else {
		hidden = sizes[:len(sizes)-1]
		r.readLastLayer(convs[len(convs)-1], last)
	}
	for i, size := range hidden {
		if size.averaged {
			r.failf("%s averages its heads, which only a last layer can do here", convs[i])
		} else if size.outputs != c.Width || size.heads != c.Heads {
			r.failf("%s has %d outputs in %d heads, and %s has %d in %d; hidden layers must be alike", convs[0], c.Width, c.Heads, convs[i], size.outputs, size.heads)
		} else if kind == "gin" && size.inner != c.Width {
			r.failf("the MLP of %s is %d wide inside, and must be as wide as its %d outputs", convs[i], size.inner, c.Width)
		}
	}
	r.readNorms(convs, len(hidden))
	r.readFeatureScaling(first.inputs)
}

func (r *reading) readFeatureScaling(columns int) {
	c := &r.model.Network
	c.Nodes = nn.Encoding{Mean: list[float64](&r.arguments, featureMeanKey, columns), Deviation: list[float64](&r.arguments, featureDeviationKey, columns)}
	if c.Nodes.Mean == nil && c.Nodes.Deviation == nil {
		c.Nodes.Mean, c.Nodes.Deviation = make([]float64, columns), slices.Repeat([]float64{1}, columns)
	}
	centres, spreads := list[float64](&r.arguments, featureCentreKey, columns), list[float64](&r.arguments, featureSpreadKey, columns)
	if len(centres) != len(spreads) {
		r.failf("%s and %s go together", featureCentreKey, featureSpreadKey)
		return
	}
	for column, spread := range spreads {
		if spread != 0 {
			c.Nodes.Tails = append(c.Nodes.Tails, nn.Tail{Column: column, Centre: centres[column], Spread: spread})
		}
	}
}

func (r *reading) readStackArguments() {
	m := r.model
	if r.choose("act", "relu", "leaky_relu") == "leaky_relu" {
		slope, err := strconv.ParseFloat(r.text("act_slope", "0.01"), 64)
		if m.Network.Slope = slope; err != nil {
			r.failf("act_slope: %w", err)
		}
	}
	m.Network.ActivateFirst = r.isTrue("act_first")
	for _, fixed := range fixedArguments[m.Network.Model] {
		r.choose(fixed[0], fixed[1])
	}
	r.restrict("flow", "source_to_target")
	r.restrict("act_kwargs", "none", "{}")
	r.restrict("norm_kwargs", "none", "{}")
	m.Directed = r.isTrue("directed")
	if m.Network.Model == "gcn" { // PyG's other layers take no weights
		m.Imported.EdgeWeights = r.isTrue("edge_weight")
	}
}

func (r *reading) readConv(layer int, conv string, bare bool) layerSize {
	s, weight := layerSize{heads: 1}, join(conv, "lin.weight")
	switch kind := r.model.Network.Model; {
	case kind == "sage" && r.hasTensor(weight):
		r.refuse(weight, "a SAGEConv with project=True")
	case kind == "gin" && r.hasTensor(weight):
		r.refuse(weight, "a GINEConv")
	case kind == "gin":
		return r.readMLP(layer, conv)
	case kind == "sage":
		weight = join(conv, "lin_l.weight")
	}
	s.outputs, s.inputs = r.size(weight, 0, 2), r.size(weight, 1, 2)
	if r.model.Network.Model == "gat" {
		s.heads = r.size(join(conv, "att_src"), 1, 3)
		bias, hasBias := r.stateDict[join(conv, "bias")]
		if s.averaged = s.heads > 1 && (hasBias && len(bias.Data)*s.heads == s.outputs || !hasBias && bare); s.averaged {
			s.outputs /= s.heads
		}
	}
	return s
}

func (r *reading) readMLP(layer int, conv string) layerSize {
	c, modules, name := &r.model.Network, r.model.Imported.Modules, layerName(layer)
	norms := inside(r.batchNorms(), conv)
	linears := slices.DeleteFunc(inside(r.modulesWith("weight", "bias"), conv), func(module string) bool { return slices.Contains(norms, module) })
	if layer == 0 {
		c.NoInnerNorm = len(norms) == 0
	}
	if len(linears) != 2 || len(norms) > 1 || c.NoInnerNorm != (len(norms) == 0) || pattern(linears[0]) != pattern(linears[1]) {
		r.failf("the MLP of %s has the linear layers %s and the batch norms %s; it needs two numbered linear layers, and all MLPs one norm or none", conv, some(linears), some(norms))
		return layerSize{}
	}
	modules[name+".expand"], modules[name+".contract"] = linears[0], linears[1]
	if len(norms) > 0 {
		modules[name+".expand_norm"] = norms[0]
		r.checkSequence(linears[0], norms[0], linears[1])
	}
	expand := join(linears[0], "weight")
	return layerSize{inputs: r.size(expand, 1, 2), inner: r.size(expand, 0, 2), outputs: r.size(join(linears[1], "weight"), 0, 2), heads: 1}
}

// checkSequence uses the numbers in a torch.nn.Sequential, where the activation takes one too.
func (r *reading) checkSequence(expand, norm, contract string) {
	if pattern(norm) != pattern(expand) {
		return
	}
	place := func(module string) int {
		n, _ := strconv.Atoi(module[strings.LastIndex(module, ".")+1:]) // 0 for a name
		return n
	}
	switch before, after := place(norm)-place(expand), place(contract)-place(norm); {
	case before < 0 || after < 0:
		r.failf("the batch norm %s must lie between the linear layers of its MLP", norm)
	case before == 1 && r.model.Network.ActivateFirst, after == 1 && !r.model.Network.ActivateFirst:
		r.failf("the place of %s in its MLP leaves no room for the activation with act_first=%t", norm, r.model.Network.ActivateFirst)
	}
}

func (r *reading) readLastLayer(conv string, s layerSize) {
	c := &r.model.Network
	if r.has("jk") && spelling(r.text("jk", "")) != "none" {
		r.failf("tensor lin.weight is missing, which jumping knowledge ends in")
	}
	if c.Outputs = s.outputs; c.Layers == 1 {
		c.Width, c.Heads = cmp.Or(s.inner, s.outputs), 1
	}
	if s.inner != c.Width {
		c.LastInner = s.inner
	}
	if s.averaged {
		c.LastHeads = s.heads
	} else if s.heads > 1 {
		r.failf("the last layer, %s, joins its %d heads; it must average them, or have one", conv, s.heads)
	}
}

func (r *reading) readJump(head string) {
	c, weight := &r.model.Network, join(head, "weight")
	c.Outputs = r.size(weight, 0, 2)
	switch inputs := r.size(weight, 1, 2); {
	case inputs != c.Width && inputs != c.Layers*c.Width:
		r.failf("%s reads %d columns, so it does not follow layers of width %d; a linear layer can only come last", head, inputs, c.Width)
	case inputs != c.Width:
		c.Jump = nn.JumpCat
		r.restrict("jk", "cat")
	case !r.has("jk"):
		r.failf("the tensors do not tell what %s reads: give --jk last if it is the last layer's activated rows, or --jk max. A model that pools over graphs can be imported only in OGB's form", head)
	case c.Layers == 1:
		c.Jump = nn.JumpLast
		r.choose("jk", "last", "max", "cat")
	default:
		c.Jump = nn.Jump(r.choose("jk", "last", "max"))
	}
}

func (r *reading) readNorms(convs []string, hidden int) {
	c := &r.model.Network
	norms := r.inOrder(normsKey, outside(r.batchNorms(), convs))
	if c.NoNorm = len(norms) == 0; c.NoNorm && hidden > 0 {
		r.choose("norm", "none") // some norms have no tensors
		return
	}
	if r.restrict("norm", "batch_norm", "batch", "batchnorm1d", "none"); len(norms) != hidden {
		r.failf("it has the batch norms %s, and needs one after each of its %d hidden layers, or none", some(norms), hidden)
	}
	for i, norm := range norms {
		r.model.Imported.Modules[layerName(i)+".norm"] = norm
	}
}
