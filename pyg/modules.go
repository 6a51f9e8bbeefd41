package pyg

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/nn"
)

// findConvs returns which of our models a stack is, and its layers in their order.
func (r *reading) findConvs() (kind string, convs []string) {
	// Later kinds' tensors also occur in earlier ones.
	for _, signs := range [][]string{{"gat", "att_src", "att_dst"}, {"sage", "lin_l.weight", "lin_r.weight"}, {"gin", "eps"}, {"gcn", "lin.weight"}} {
		for _, module := range r.modulesWith(signs[1:]...) {
			if slices.Contains(convs, module) || signs[0] == "gcn" && !r.isGCN(module, convs) {
				continue
			} else if kind != "" && kind != signs[0] {
				r.failf("%s is a layer of a %s, and %s one of a %s; a model of both cannot be imported", convs[0], kind, module, signs[0])
			}
			kind, convs = signs[0], append(convs, module)
		}
	}
	if convs == nil {
		r.failf("it holds no GCNConv, SAGEConv, GINConv or GATConv, and is not OGB's molecule model; its tensors are %s", some(r.names()))
		return "", nil
	}
	return kind, r.inOrder(convsKey, r.withSiblings(convs))
}

// isGCN tells a module with a lin.weight from a model whose head is named lin.
func (r *reading) isGCN(module string, others []string) bool {
	nested := func(other string) bool { return other != module && within(other, module) }
	return !r.hasTensor(join(module, "lin.bias")) && !slices.ContainsFunc(slices.Concat(others, r.modulesWith("lin.weight")), nested)
}

var listedConv = regexp.MustCompile(`^(|.*\.)convs\.(\d+)$`)

// withSiblings adds the layers that have lost the tensors that they are known by, so that those are reported as missing.
func (r *reading) withSiblings(convs []string) []string {
	depth, all := strings.Count(convs[0], ".")+1, slices.Clone(convs)
	for name := range r.stateDict {
		parts := strings.SplitN(name, ".", depth+1)
		if len(parts) <= depth {
			continue
		}
		module := strings.Join(parts[:depth], ".")
		if match := listedConv.FindStringSubmatch(module); match != nil && pattern(module) == pattern(convs[0]) {
			last, _ := strconv.Atoi(match[2])
			for layer := range min(last, nn.MaxLayers) + 1 {
				all = append(all, fmt.Sprint(match[1], "convs.", layer))
			}
		} else if pattern(module) == pattern(convs[0]) && likeAConv.MatchString(module) {
			all = append(all, module)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	slices.SortFunc(all, byNumbers)
	return all
}

// inOrder returns modules by their numbers, or as an argument lists them.
func (r *reading) inOrder(argument string, modules []string) []string {
	if listed := list[string](&r.arguments, argument, 0); listed != nil {
		if !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(modules))) {
			r.failf("%s must list each of %s once", argument, some(modules))
			return modules
		}
		return listed
	}
	if slices.ContainsFunc(modules, func(module string) bool { return pattern(module) != pattern(modules[0]) }) {
		r.failf("the names do not tell the order of these layers; give it, in the form --arg %s=%s", argument, strings.Join(modules, ","))
	}
	return modules
}

// inside keeps the modules that lie in any of the parents, and outside keeps the rest.
func inside(modules []string, parents ...string) []string {
	return slices.DeleteFunc(slices.Clone(modules), func(module string) bool {
		return !slices.ContainsFunc(parents, func(parent string) bool { return within(module, parent) })
	})
}

func outside(modules, parents []string) []string {
	return slices.DeleteFunc(modules, func(module string) bool { return len(inside([]string{module}, parents...)) > 0 })
}

// some names the first few of many.
func some(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
