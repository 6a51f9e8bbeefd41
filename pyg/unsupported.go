package pyg

// unsupported names the layers that people use and we lack, each by a tensor that only it has.
var unsupported = [][2]string{
	{"att", "a GATv2Conv"},
	{"lin_key.weight", "a TransformerConv"},
	{"lin_rel.weight", "a GraphConv"},
	{"lin_edge.weight", "a GATConv with edge features"},
	{"res.weight", "a GATConv with residual=True"},
	{"jk.att.weight", `jumping knowledge by jk="lstm"`},
	{"pool.gate_nn.0.weight", "attention pooling"},
	{"pool.lstm.weight_ih_l0", "set2set pooling"},
	{"mean_scale", "a GraphNorm"},
	{"act.weight", "a PReLU"},
}

func (r *reading) refuseUnsupported() {
	for _, layer := range unsupported {
		if modules := r.modulesWith(layer[0]); modules != nil {
			r.refuse(join(modules[0], layer[0]), layer[1])
		}
	}
	for _, module := range r.modulesWith("weight") {
		if name := join(module, "weight"); len(r.stateDict[name].Shape) == 1 && !r.hasTensor(join(module, "running_mean")) && !r.hasTensor(join(module, "running_var")) {
			r.refuse(name, "a norm with no running_mean or running_var, such as a LayerNorm")
		}
	}
}

func (r *reading) refuse(tensor, what string) {
	r.failf("tensor %s belongs to %s, which cannot be imported", tensor, what)
}
