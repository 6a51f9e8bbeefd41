package pyg

import (
	"maps"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/hugepages"
	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/nn"
)

// readWeights fills the model's, once its network is known.
func (r *reading) readWeights() {
	m := r.model
	l := newLinker(m.Network, m.Imported.Modules)
	if r.accountFor(l.links); r.err != nil {
		return
	}
	m.Weights = nn.Weights{}
	for name, tensor := range l.shapes {
		m.Weights[name] = nn.Tensor{Shape: tensor.Shape, Data: hugepages.Make[float32](count(tensor.Shape))}
	}
	for _, k := range l.links {
		if r.hasTensor(k.name) && !k.cancelled {
			k.toOurs(m.Weights, r.stateDict[k.name].Data)
		}
	}
	for _, tensor := range m.Weights {
		dropSignsOfZeros(tensor.Data)
	}
	for _, k := range l.links {
		if k.cancelled {
			for i, bias := range r.stateDict[k.name].Data {
				m.Weights[k.ours[0]].Data[i] -= bias
			}
		}
	}
	if m.Molecules != nil && r.choose("feature", "full", "simple") == "simple" {
		clearUnreadTables(m.Network, m.Weights)
	}
}

// dropSignsOfZeros gives equal weights equal bytes. Pruning by a mask leaves negative zeros.
func dropSignsOfZeros(values []float32) {
	parallel.Spans(len(values), 1<<17, func(first, end int) {
		span := values[first:end]
		for i := range span {
			span[i] += 0
		}
	})
}

// accountFor names each tensor that is missing or unused, or else the first that is unsound.
func (r *reading) accountFor(links []link) {
	unused, mayLack := maps.Clone(r.stateDict), r.optionalTensors(links)
	var missing, problems []string
	hint := ""
	for _, k := range links {
		if delete(unused, k.name); r.hasTensor(k.name) {
			continue
		} else if mayLack[k.optional] {
			r.model.Imported.Absent = append(r.model.Imported.Absent, k.name)
		} else if missing = append(missing, k.name); k.optional != "" && r.model.Molecules == nil {
			hint = " (if a layer was made with " + k.optional + "=False, give --arg " + k.optional + "=false)"
		}
	}
	if missing != nil {
		problems = append(problems, "missing tensors: "+some(missing)+hint)
	}
	if len(unused) > 0 {
		problems = append(problems, "unused tensors: "+some(unused.names()))
	}
	if problems != nil {
		r.failf("%s", strings.Join(problems, "; "))
	}
	for _, k := range links {
		switch tensor, ok := r.stateDict[k.name]; {
		case !ok:
		case !slices.Equal(tensor.Shape, k.shape):
			r.failf("tensor %s has the shape %v, and the other tensors call for %v", k.name, tensor.Shape, k.shape)
		case !nn.AllFinite(tensor.Data):
			r.failf("tensor %s holds NaN or infinity", k.name)
		case strings.HasSuffix(k.name, "running_var") && slices.Min(tensor.Data) < 0:
			r.failf("tensor %s holds a negative variance", k.name)
		}
	}
}

// optionalTensors says which kinds may be absent. Biases are taken to be if no conv has one.
func (r *reading) optionalTensors(links []link) map[string]bool {
	mayLack := map[string]bool{}
	if r.model.Molecules != nil {
		return mayLack
	}
	biased := slices.ContainsFunc(links, func(k link) bool { return k.optional == "bias" && k.ours[0] != "head.bias" && r.hasTensor(k.name) })
	if !biased {
		mayLack["bias"] = r.choose("bias", "false", "true") == "false"
	} else if r.has("bias") {
		mayLack["bias"] = !r.isTrue("bias")
	}
	mayLack["root_weight"] = r.model.Network.Model == "sage" && r.has("root_weight") && !r.isTrue("root_weight")
	return mayLack
}
