package pyg

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/nn"
)

// stateDict holds tensors under the names that today's PyG gives them.
type stateDict map[string]nn.Tensor

const batchCount = "num_batches_tracked"

func newStateDict(file tensorfile.File) (stateDict, error) {
	for _, name := range slices.Sorted(maps.Keys(file.Integers)) {
		if _, ok := moduleOf(name, batchCount); !ok {
			return nil, fmt.Errorf("tensor %s holds integers, and is no weight of a model that can be imported", name)
		}
	}
	s := stateDict(file.Tensors)
	for _, norm := range s.modulesWith(batchCount) { // a float, if all were converted alike
		delete(s, join(norm, batchCount))
	}
	s.renameOldGCN()
	return s, s.renameOldGAT()
}

// renameOldGAT handles PyG before 2.5, which saved one weight under two names.
func (s stateDict) renameOldGAT() error {
	for _, conv := range s.modulesWith("att_l", "att_r", "att_src", "att_dst") {
		for _, names := range [][2]string{
			{"att_l", "att_src"}, {"att_r", "att_dst"},
			{"lin_l.weight", "lin.weight"}, {"lin_r.weight", "lin.weight"}, {"lin_src.weight", "lin.weight"}, {"lin_dst.weight", "lin.weight"},
		} {
			old, today := join(conv, names[0]), join(conv, names[1])
			if !s.hasTensor(old) {
				continue
			} else if s.hasTensor(today) && !slices.Equal(s[old].Data, s[today].Data) {
				return fmt.Errorf("tensor %s differs from its twin, as in a GATConv for a bipartite graph, which cannot be imported", old)
			}
			s[today] = s[old]
			delete(s, old)
		}
	}
	return nil
}

var likeAConv = regexp.MustCompile(`(?i)^$|(conv|gcn?)s?[._]?\d*$`)

// renameOldGCN handles PyG before 2.0, whose GCNConv had a weight of inputs × outputs. Only its name tells it from a Linear.
func (s stateDict) renameOldGCN() {
	newer := func(module string) bool { return !s.hasTensor(join(module, "lin.bias")) }
	if slices.ContainsFunc(s.modulesWith("lin.weight", "lin_l.weight", "att_src", "eps"), newer) {
		return
	}
	for _, conv := range s.matrices() {
		if !likeAConv.MatchString(conv) {
			continue
		}
		old := s[join(conv, "weight")]
		inputs, outputs := old.Shape[0], old.Shape[1]
		turned := nn.Tensor{Shape: []int{outputs, inputs}, Data: make([]float32, len(old.Data))}
		for i, x := range old.Data {
			turned.Data[i%outputs*inputs+i/outputs] = x
		}
		s[join(conv, "lin.weight")] = turned
		delete(s, join(conv, "weight"))
	}
}

func (s stateDict) hasTensor(name string) bool {
	_, ok := s[name]
	return ok
}

func (s stateDict) names() []string { return slices.SortedFunc(maps.Keys(s), byNumbers) }

// modulesWith lists the modules that have any of these tensors, in the order of their numbers.
func (s stateDict) modulesWith(tensors ...string) (modules []string) {
	for name := range s {
		for _, tensor := range tensors {
			if module, ok := moduleOf(name, tensor); ok {
				modules = append(modules, module)
			}
		}
	}
	slices.SortFunc(modules, byNumbers)
	return slices.Compact(modules)
}

// matrices lists the modules whose weight is a matrix.
func (s stateDict) matrices() []string {
	return slices.DeleteFunc(s.modulesWith("weight"), func(module string) bool { return len(s[join(module, "weight")].Shape) != 2 })
}

func (s stateDict) batchNorms() []string { return s.modulesWith("running_mean", "running_var") }

// The module "" is the model itself.

func join(module, name string) string { return strings.TrimPrefix(module+"."+name, ".") }

func within(name, module string) bool { return module == "" || strings.HasPrefix(name, module+".") }

func moduleOf(name, tensor string) (string, bool) {
	if name == tensor {
		return "", true
	}
	return strings.CutSuffix(name, "."+tensor)
}

var number = regexp.MustCompile(`\d+`)

// pattern is what the names of like modules share.
func pattern(module string) string { return number.ReplaceAllString(module, "#") }

// byNumbers puts conv2 before conv10. A safetensors file does not keep the order of a state_dict.
func byNumbers(a, b string) int {
	padded := func(name string) string {
		return number.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	return cmp.Or(cmp.Compare(padded(a), padded(b)), cmp.Compare(a, b))
}
