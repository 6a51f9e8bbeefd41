package pyg

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// wholeNetwork is the one key of a molecule model's Modules.
const wholeNetwork = "network"

const atomTables = "gnn_node.atom_encoder.atom_embedding_list"

func bondTables(layer int) string {
	return fmt.Sprintf("gnn_node.convs.%d.bond_encoder.bond_embedding_list", layer)
}

// ogbPrefix returns the module that is OGB's GNN for molecules, if there is one.
func (s stateDict) ogbPrefix() (string, bool) {
	for _, name := range s.names() {
		if before, _, ok := strings.Cut(name, "gnn_node."); ok && strings.Contains(name, "_embedding_list.") {
			return strings.TrimSuffix(before, "."), true
		}
	}
	return "", false
}

var ogbLayer = regexp.MustCompile(`gnn_node\.(?:convs|batch_norms)\.(\d{1,3})\.`)

// readOGB finds the network of a model for molecules.
func (r *reading) readOGB(prefix string) {
	m, c := r.model, &r.model.Network
	m.Imported.Modules[wholeNetwork], c.Form, c.Model = prefix, nn.OGB, "gcn"
	for name := range r.stateDict {
		if match := ogbLayer.FindStringSubmatch(name); match != nil {
			layer, _ := strconv.Atoi(match[1]) // it is a few digits
			c.Layers = max(c.Layers, layer+1)
		}
		if strings.HasSuffix(name, ".eps") {
			c.Model = "gin"
		}
		c.VirtualNode = c.VirtualNode || strings.Contains(name, "virtualnode")
	}
	head := join(prefix, "graph_pred_linear.weight")
	c.Outputs, c.Width = r.size(head, 0, 2), r.size(head, 1, 2)
	c.Pooling, c.Residual = nn.Pooling(r.choose("graph_pooling", "mean", "sum", "max")), r.isTrue("residual")
	if r.has("JK") { // as OGB spells it
		r.choose("JK", "last")
	} else {
		r.choose("jk", "last")
	}

	f, err := chem.FeaturiserNamed(r.text("features", chem.OGB.Name()))
	if err != nil {
		r.failf("%w; PyG's from_smiles gives other codes than OGB's smiles2graph, and cannot be imported", err)
		return
	}
	atoms, bonds := r.tableSizes(join(prefix, atomTables), len(f.AtomSizes())), r.tableSizes(join(prefix, bondTables(0)), len(f.BondSizes()))
	if old := f == chem.OGB && slices.Equal(atoms, model.OldOGBAtomSizes()); !old && !slices.Equal(atoms, f.AtomSizes()) || !slices.Equal(bonds, f.BondSizes()) {
		r.failf("its tables for atoms and bonds have %v and %v rows, but the features %q need %v and %v", atoms, bonds, f.Name(), f.AtomSizes(), f.BondSizes())
	}
	m.Molecules, c.Nodes, c.Edges = &model.MoleculeColumns{Features: f.Name()}, nn.FullEncoding(atoms), nn.FullEncoding(bonds)
}

func (r *reading) tableSizes(tables string, columns int) (sizes []int) {
	for column := range columns {
		sizes = append(sizes, r.size(fmt.Sprintf("%s.%d.weight", tables, column), 0, 2))
	}
	return sizes
}

// simpleColumns is how many of the atoms' and bonds' columns OGB's --feature simple reads.
const simpleColumns = 2

// clearUnreadTables makes the other columns add nothing.
func clearUnreadTables(c nn.Config, w nn.Weights) {
	for name, table := range w {
		if !strings.HasSuffix(name, ".table") {
			continue
		}
		e := c.Edges
		if name == "nodes.table" {
			e = c.Nodes
		}
		clear(table.Data[len(slices.Concat(e.Categories[:simpleColumns]...))*c.Width:])
	}
}
