package nodes

import (
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
)

// ReadLabels sets Truth, finding the model's classes among the data's by name. Data with no labels has all missing.
func (g *Graph) ReadLabels() (err error) {
	task, given := g.Model.Task, g.Data.Labels
	targets := len(task.Targets)
	g.labels = dataset.Labels{Path: g.Data.Path, Names: task.Targets, Values: slices.Repeat([]float64{math.NaN()}, g.Data.Count*targets)}
	switch {
	case len(given.Classes) == 0:
	case given.Multi != (task.Kind == model.MultiLabel):
		return fmt.Errorf("%s: its labels do not suit the model's %s task", g.Data.Path, task.Kind)
	case given.Multi:
		g.readTargets()
	default:
		err = g.readClasses()
	}
	if err == nil {
		g.Truth, err = task.Truth(g.labels)
	}
	return err
}

// readTargets takes a class that the data lacks as absent from each node that has labels.
func (g *Graph) readTargets() {
	given := g.Data.Labels
	for target, name := range g.labels.Names {
		column := slices.Index(given.Classes, name)
		for v := range g.Data.Count {
			if row := given.Values[v*len(given.Classes):]; column >= 0 {
				g.labels.Row(v)[target] = float64(row[column])
			} else {
				g.labels.Row(v)[target] = 0 * float64(row[0])
			}
		}
	}
}

func (g *Graph) readClasses() error {
	number := map[string]int{}
	for i, name := range g.Model.Nodes.Classes {
		number[name] = i
	}
	for v, value := range g.Data.Labels.Values {
		if math.IsNaN(float64(value)) {
			continue
		}
		name := g.Data.Labels.Classes[int(value)]
		class, ok := number[name]
		if !ok {
			return fmt.Errorf("%s: node %q has the label %q, which is not one of the model's %d classes", g.Data.Path, g.ID(int32(v)), name, len(number))
		}
		g.labels.Values[v] = float64(class)
	}
	return nil
}

// Labelled returns those of the nodes that have a label.
func (g *Graph) Labelled(nodes []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(nodes), func(v int32) bool {
		return !slices.ContainsFunc(g.labels.Row(int(v)), func(label float64) bool { return !math.IsNaN(label) })
	})
}
