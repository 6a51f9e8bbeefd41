package pyg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/internal/hugepages"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Exported describes a state_dict that was written.
type Exported struct {
	Tensors int `json:"tensors"`
	// Python holds lines that load it into a variable named model.
	Python string `json:"python"`
}

// Export saves a model as a state_dict in safetensors, with metadata from which Import makes the same model. An imported
// one gets back the names that it came with. Any other has those of PyG's stock models, or of OGB's for molecules.
func Export(m *model.Model, path string) (*Exported, error) {
	file, err := stateDictOf(m)
	if err != nil {
		return nil, fmt.Errorf("the model cannot be exported: %w", err)
	}
	return &Exported{len(file.Tensors) + len(file.Integers), loading(m, path)}, tensorfile.WriteForeign(path, file)
}

func stateDictOf(m *model.Model) (tensorfile.File, error) {
	file := tensorfile.File{Tensors: stateDict{}, Integers: map[string]tensorfile.Integers{}}
	if err := checkExportable(m); err != nil {
		return file, err
	}
	record := origin(m)
	l, weights := newLinker(m.Network, record.Modules), inTargetUnits(m)
	unused := maps.Clone(weights)
	for _, k := range l.links {
		for _, name := range k.ours {
			delete(unused, name)
		}
		if !slices.Contains(record.Absent, k.name) {
			file.Tensors[k.name] = nn.Tensor{Shape: k.shape, Data: hugepages.Make[float32](count(k.shape))}
		}
	}
	for _, k := range l.links {
		if theirs, ok := file.Tensors[k.name]; ok && !k.cancelled {
			k.toTheirs(theirs.Data, weights)
		}
	}
	if len(unused) > 0 {
		return file, fmt.Errorf("PyTorch's model has no place for its tensors %s", some(stateDict(unused).names()))
	}
	for _, norm := range l.norms {
		file.Integers[join(norm, batchCount)] = tensorfile.Integers{Data: []int64{0}}
	}
	file.Metadata = metadataOf(m, l.links)
	return file, nil
}

func checkExportable(m *model.Model) error {
	a := m.Network.Architecture
	known := nn.Architecture{
		Model: a.Model, Form: a.Form, Layers: a.Layers, Width: a.Width, Dropout: a.Dropout, NodeDropout: a.NodeDropout, VirtualNode: a.VirtualNode,
		Residual: a.Residual, Pooling: a.Pooling, Heads: a.Heads, EdgeWidth: a.EdgeWidth, Slope: a.Slope, Variant: a.Variant,
	}
	switch err := m.Validate(); {
	case err != nil:
		return err
	case m.Size() > 1:
		return fmt.Errorf("it is an ensemble of %d networks, and a state_dict holds one", m.Size())
	case a.MeanGCN:
		return errors.New("PyG's GCNConv has no mean normalisation")
	case a.Form == nn.ForNodes && a == known:
		return nil
	case a.Form != nn.OGB || a != known:
		return errors.New("neither PyG nor OGB has its network; for molecules, train with --preset ogb and --model gin or gcn")
	case a.Layers < 2:
		return errors.New("OGB's model needs two layers or more")
	case m.Descriptors() != nil:
		return errors.New("OGB's model reads no descriptors")
	}
	if _, err := m.Featuriser(); err != nil {
		return errors.New("OGB's model reads molecules, and this one reads other graphs")
	}
	return nil
}

// origin returns the record of an import, or what it would be for the stock model.
func origin(m *model.Model) model.Import {
	if m.Imported != nil {
		return *m.Imported
	}
	return model.Import{Modules: stockModules(m.Network), EdgeWeights: true}
}

func stockModules(c nn.Config) map[string]string {
	if c.Form != nn.ForNodes {
		return map[string]string{wholeNetwork: ""}
	}
	modules := map[string]string{"head": "lin"}
	for i := range c.Layers {
		for ours, theirs := range map[string]string{
			"": "convs.%d", ".norm": "norms.%d.module",
			".expand": "convs.%d.nn.lins.0", ".expand_norm": "convs.%d.nn.norms.0.module", ".contract": "convs.%d.nn.lins.1",
		} {
			modules[layerName(i)+ours] = fmt.Sprintf(theirs, i)
		}
	}
	return modules
}

// inTargetUnits returns the weights with a regression's scaling folded into the head.
func inTargetUnits(m *model.Model) nn.Weights {
	w, t := maps.Clone(m.Weights), m.Task
	if t.Kind != model.Regression {
		return w
	}
	for name, shift := range map[string][]float64{"head.weight": make([]float64, len(t.Mean)), "head.bias": t.Mean} {
		scaled := slices.Clone(w[name].Data)
		for i, x := range scaled {
			scaled[i] = float32(float64(x)*t.Deviation[i%len(shift)] + shift[i%len(shift)])
		}
		w[name] = nn.Tensor{Shape: w[name].Shape, Data: scaled}
	}
	return w
}

func metadataOf(m *model.Model, links []link) map[string]string {
	c, t, record := m.Network, m.Task, origin(m)
	data := map[string]string{"format": "pt", "task": string(t.Kind), "metric": string(t.Metric)}
	if !record.Unnamed {
		setList(data, targetsKey, t.Targets)
	}
	if classes, named := m.Classes(); m.Nodes == nil || named {
		setList(data, classesKey, classes)
	}
	if m.Nodes == nil {
		f, _ := m.Featuriser() // checkExportable has tried
		data["features"], data["graph_pooling"], data["residual"] = f.Name(), string(c.Pooling), strconv.FormatBool(c.Residual)
		return data
	}

	data["act"], data["act_first"], data["directed"] = "relu", strconv.FormatBool(c.ActivateFirst), strconv.FormatBool(m.Directed)
	if c.Slope != 0 {
		data["act"], data["act_slope"] = "leaky_relu", fmt.Sprint(c.Slope)
	}
	if c.Jump != "" {
		data["jk"] = string(c.Jump)
	}
	if c.Model == "gcn" {
		data["edge_weight"] = strconv.FormatBool(record.EdgeWeights)
	}
	for _, k := range links {
		if slices.Contains(record.Absent, k.name) {
			data[k.optional] = "false"
		}
	}
	setList(data, featureNamesKey, m.Nodes.Features)
	if standardises(c.Nodes) {
		setList(data, featureMeanKey, c.Nodes.Mean)
		setList(data, featureDeviationKey, c.Nodes.Deviation)
	}
	if c.Nodes.Tails != nil {
		centres, spreads := make([]float64, c.Nodes.Columns()), make([]float64, c.Nodes.Columns())
		for _, t := range c.Nodes.Tails {
			centres[t.Column], spreads[t.Column] = t.Centre, t.Spread
		}
		setList(data, featureCentreKey, centres)
		setList(data, featureSpreadKey, spreads)
	}
	if !hasStockNames(m) {
		var convs, norms []string
		for i := range c.Layers {
			convs = append(convs, record.Modules[layerName(i)])
			if norm, ok := record.Modules[layerName(i)+".norm"]; ok {
				norms = append(norms, norm)
			}
		}
		setList(data, convsKey, convs)
		setList(data, normsKey, norms)
	}
	return data
}

func standardises(e nn.Encoding) bool {
	return e.Tails != nil || slices.ContainsFunc(e.Mean, func(x float64) bool { return x != 0 }) || slices.ContainsFunc(e.Deviation, func(x float64) bool { return x != 1 })
}

func hasStockNames(m *model.Model) bool {
	stock := stockModules(m.Network)
	for ours, theirs := range origin(m).Modules {
		if stock[ours] != theirs {
			return false
		}
	}
	return true
}
