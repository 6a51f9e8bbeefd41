package pyg

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// script is lines of Python.
type script struct{ strings.Builder }

func (s *script) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// conversion returns the lines that turn a pickled state_dict into safetensors.
func conversion(path string) string {
	converted := strings.TrimSuffix(path, filepath.Ext(path)) + ".safetensors"
	if converted == path {
		converted = strings.TrimSuffix(path, ".safetensors") + "-converted.safetensors"
	}
	var s script
	s.line("import torch\nfrom safetensors.torch import save_file")
	s.line(`state = torch.load(%q, map_location="cpu", weights_only=True)`, path)
	s.line(`state = state.get("state_dict", state.get("model_state_dict", state))`)
	s.line(`save_file({name: tensor.contiguous().clone() for name, tensor in state.items()}, %q)`, converted)
	return s.String()
}

// loading returns the lines that build PyTorch's model and load an exported file into it.
func loading(m *model.Model, path string) string {
	var s script
	s.line("from safetensors.torch import load_file")
	switch {
	case !hasStockNames(m) || origin(m).Absent != nil:
		s.line("# model is an instance of the class that these weights were imported from")
	case m.Nodes != nil:
		s.stockModel(m.Network)
	default:
		s.ogbModel(m)
	}
	s.line("model.load_state_dict(load_file(%q))\nmodel.eval()", path)
	if m.Nodes == nil {
		return s.String()
	}
	if standardises(m.Network.Nodes) {
		s.line("# it reads standardised features\nimport json, safetensors, torch")
		s.line(`metadata = safetensors.safe_open(%q, "pt").metadata()`, path)
		s.line("mean, std = (torch.tensor(json.loads(metadata[key])) for key in (%q, %q))", featureMeanKey, featureDeviationKey)
		s.line("model.register_forward_pre_hook(lambda _, args: ((args[0] - mean.to(args[0])) / std.to(args[0]), *args[1:]))")
	}
	if m.Network.Nodes.Tails != nil {
		s.line("centre, spread = (torch.tensor(json.loads(metadata[key]), dtype=torch.float) for key in (%q, %q))", featureCentreKey, featureSpreadKey)
		s.line("tame = lambda x: torch.where(spread.to(x) > 0, ((x - centre.to(x)) / spread.where(spread > 0, 1).to(x)).asinh(), x)")
		s.line("model.register_forward_pre_hook(lambda _, args: (tame(args[0]), *args[1:]), prepend=True)")
	}
	if !m.Directed {
		s.line("# edge_index must hold each edge once in each direction: see torch_geometric.utils.to_undirected")
	}
	if m.Imported == nil && m.Network.Model != "gcn" {
		s.line("# PyG's layers of this kind take no edge weights, so on a weighted graph they give other answers")
	}
	return s.String()
}

var stockClasses = map[string]string{"gcn": "GCN", "sage": "GraphSAGE", "gin": "GIN", "gat": "GAT"}

func (s *script) stockModel(c nn.Config) {
	norm := map[bool]string{true: "None", false: `"batch_norm"`} // by whether there is none
	arguments := fmt.Sprintf("%d, %d, %d, %d, norm=%s", c.Nodes.Columns(), c.Width, c.Layers, c.Outputs, norm[c.NoNorm])
	for _, argument := range []struct {
		set  bool
		text string
	}{
		{c.Heads > 1, fmt.Sprint("heads=", c.Heads)}, {c.Jump != "", fmt.Sprintf("jk=%q", c.Jump)}, {c.ActivateFirst, "act_first=True"},
		{c.Slope != 0, fmt.Sprintf(`act="leaky_relu", act_kwargs={"negative_slope": %g}`, c.Slope)},
	} {
		if argument.set {
			arguments += ", " + argument.text
		}
	}
	s.line("import torch_geometric.nn as pyg\nmodel = pyg.%s(%s)", stockClasses[c.Model], arguments)

	// Our own last layers are not the stock ones.
	inputs := c.Nodes.Columns()
	for i := range c.Layers {
		inner, outputs, bare := c.Width, c.Width, i == c.Layers-1 && c.Jump == ""
		if bare {
			inner, outputs = cmp.Or(c.LastInner, c.Width), c.Outputs
		}
		if heads := max(c.LastHeads, 1); c.Model == "gat" && bare && heads != c.Heads {
			s.line("model.convs[%d] = pyg.GATConv(%d, %d, heads=%d, concat=False)", i, inputs, outputs, heads)
		} else if c.Model == "gin" && (inner != outputs || c.NoInnerNorm != c.NoNorm) {
			s.line("model.convs[%d].nn = pyg.MLP([%d, %d, %d], act=model.act, act_first=model.act_first, norm=%s)", i, inputs, inner, outputs, norm[c.NoInnerNorm])
		}
		inputs = outputs
	}
}

func (s *script) ogbModel(m *model.Model) {
	c, boolean := m.Network, map[bool]string{true: "True", false: "False"}
	s.line("from gnn import GNN  # OGB's examples/graphproppred/mol")
	s.line("model = GNN(%d, num_layer=%d, emb_dim=%d, gnn_type=%q, virtual_node=%s, residual=%s, graph_pooling=%q)",
		c.Outputs, c.Layers, c.Width, c.Model, boolean[c.VirtualNode], boolean[c.Residual], c.Pooling)
	atoms, bonds := categoryCounts(c.Nodes), categoryCounts(c.Edges)
	if slices.Equal(atoms, chem.OGB.AtomSizes()) && slices.Equal(bonds, chem.OGB.BondSizes()) {
		return
	}
	tables := func(sizes []int) string {
		return fmt.Sprintf("ModuleList(Embedding(rows, %d) for rows in %s)", c.Width, strings.ReplaceAll(fmt.Sprint(sizes), " ", ", "))
	}
	s.line("# its inputs are those that graphfold featurize --features %s writes", m.Molecules.Features)
	s.line("from torch.nn import Embedding, ModuleList\nmodel.%s = %s", atomTables, tables(atoms))
	s.line("for conv in model.gnn_node.convs:\n    conv.bond_encoder.bond_embedding_list = %s", tables(bonds))
}

func categoryCounts(e nn.Encoding) (counts []int) {
	for _, values := range e.Categories {
		counts = append(counts, len(values))
	}
	return counts
}
