package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/pyg"
)

type importCommand struct {
	Weights   string  `arg:"" help:"A state_dict, saved as safetensors."`
	Output    string  `short:"o" required:"" placeholder:"MODEL" help:"The model file to write."`
	Check     string  `placeholder:"FILE" help:"Inputs and outputs saved from PyTorch: x, edge_index and out, and for molecules edge_attr and batch. Nothing is written unless the model gives the same."`
	Tolerance float64 `placeholder:"SHARE" help:"How far --check lets an output differ, as a share of its row's largest or of 1 (default 0.0001)."`

	Act      *string           `group:"Model" placeholder:"NAME" help:"The activation: relu (default) or leaky_relu."`
	ActFirst *bool             `group:"Model" help:"The activation comes before the batch norm."`
	JK       *string           `group:"Model" name:"jk" placeholder:"HOW" help:"What a last linear layer reads: last, max or cat."`
	Pooling  *string           `group:"Model" placeholder:"HOW" help:"A molecule model's: mean (default), sum or max."`
	Residual *bool             `group:"Model" help:"A molecule model adds each layer's input to its output."`
	Arg      map[string]string `group:"Model" placeholder:"NAME=VALUE" mapsep:"none" help:"Any other argument of the model's constructor, such as bias=false; repeat for more."`

	Task        *string  `group:"Data" placeholder:"KIND" help:"binary, multilabel, multiclass or, for molecules, regression (default: binary for one output, else multiclass for nodes and multilabel for molecules)."`
	Target      []string `group:"Data" placeholder:"COL" sep:"none" help:"The name of the labels' column; repeat for each target."`
	Class       []string `group:"Data" placeholder:"NAME" sep:"none" help:"Repeat to name each class, in the outputs' order (default 0, 1, ...)."`
	Feature     []string `group:"Data" placeholder:"COL" sep:"none" help:"Repeat to name each of a node's features (default: by their order)."`
	Features    *string  `group:"Data" placeholder:"NAME" help:"A molecule model's featuriser (default ogb)."`
	Directed    *bool    `group:"Data" help:"A model for nodes takes edges as listed, with no reverses added."`
	EdgeWeights *bool    `group:"Data" help:"A GCN was given the weights of edges, which are otherwise ignored."`
	threadsFlag
	jsonFlag
}

func setArgument[T any](arguments map[string]string, name string, flag *T) {
	if flag != nil {
		arguments[name] = fmt.Sprint(*flag)
	}
}

func (c *importCommand) options() pyg.Options {
	arguments := map[string]string{}
	maps.Copy(arguments, c.Arg)
	for name, flag := range map[string]*string{"act": c.Act, "jk": c.JK, "graph_pooling": c.Pooling, "task": c.Task, "features": c.Features} {
		setArgument(arguments, name, flag)
	}
	for name, flag := range map[string]*bool{"act_first": c.ActFirst, "residual": c.Residual, "directed": c.Directed, "edge_weight": c.EdgeWeights} {
		setArgument(arguments, name, flag)
	}
	return pyg.Options{Arguments: arguments, Targets: c.Target, Classes: c.Class, Features: c.Feature, Check: c.Check, Tolerance: c.Tolerance}
}

func (c *importCommand) Run(ctx context.Context) error {
	if c.Tolerance != 0 && (c.Check == "" || !(c.Tolerance > 0 && c.Tolerance < 1)) {
		return wrongCall{fmt.Errorf("--tolerance needs --check, and a share between 0 and 1; it has %g", c.Tolerance)}
	}
	if err := checkOutput(graphfold.ModelFile, c.Output, c.Weights, c.Check); err != nil {
		return err
	}
	imported, err := pyg.Import(ctx, c.Weights, c.options())
	if err != nil {
		return err
	}
	m := imported.Model
	if err := m.Save(c.Output); err != nil {
		return err
	}
	var lines summary
	lines.add("model", "%s", c.Output)
	lines.add("network", "%s", describeNetwork(m))
	lines.add("task", "%s", describeTask(m))
	lines.addChoices(imported.Choices)
	if p := imported.Proof; p != nil {
		lines.add("check", "passed on %d %s: within %.2g of PyTorch's %s, or %.2g as a share", p.Rows, itemsOf(m), p.Difference, p.Ending, p.Share)
	} else {
		lines.add("check", "none; --check proves the assumptions on outputs saved from PyTorch")
	}
	if m.Nodes == nil && slices.ContainsFunc(imported.Choices, func(c pyg.Choice) bool { return c.Name == "task" && c.Origin == pyg.Assumed }) {
		lines.add("note", "predictions will be probabilities; if the model predicts measurements, give --task regression")
	}
	return c.print(map[string]any{
		"output": c.Output, "network": m.Network.Architecture, "task": m.Task, "choices": imported.Choices, "check": imported.Proof,
	}, lines)
}

func (s *summary) addChoices(choices []pyg.Choice) {
	for _, origin := range []pyg.Origin{pyg.Given, pyg.Metadata, pyg.Assumed} {
		var items []string
		for _, choice := range choices {
			if choice.Origin == origin && len(choice.Value) > 40 {
				items = append(items, choice.Name+"=[...]")
			} else if choice.Origin == origin {
				items = append(items, choice.Name+"="+choice.Value)
			}
		}
		if items != nil {
			s.add(string(origin), "%s", strings.Join(items, " "))
		}
	}
}
