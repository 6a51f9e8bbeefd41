package pyg

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

var usualMetrics = map[model.Kind]metric.Name{
	model.Binary: metric.ROCAUC, model.MultiLabel: metric.ROCAUC, model.MultiClass: metric.Accuracy, model.Regression: metric.RMSE,
}

// readTask says what the outputs mean.
func (r *reading) readTask() {
	m, t, outputs := r.model, &r.model.Task, r.model.Network.Outputs
	forNodes := m.Network.Form == nn.ForNodes
	kinds := []string{string(model.MultiLabel), string(model.MultiClass)}
	if outputs == 1 {
		kinds = []string{string(model.Binary)}
	} else if forNodes {
		slices.Reverse(kinds)
	}
	if !forNodes { // models for nodes answer with classes
		kinds = append(kinds, string(model.Regression))
	}
	t.Kind = model.Kind(r.choose("task", kinds...))
	t.Metric = cmp.Or(metric.Name(r.text("metric", "")), usualMetrics[t.Kind])

	targets, classes := outputs, 2
	if t.Kind == model.MultiClass {
		targets, classes = 1, outputs
	}
	named := r.distinctNames(targetsKey, targets)
	switch t.Targets = named; { // each default is what the readers call a column that has no name
	case named != nil:
	case targets == 1:
		t.Targets, m.Imported.Unnamed = []string{"label"}, true
	case forNodes:
		t.Targets = numerals("", targets)
	default:
		t.Targets = numerals("label_", targets)
	}
	if t.Kind == model.Regression {
		r.readTargetScaling()
		return
	}
	for class := range classes {
		t.Classes = append(t.Classes, float64(class))
	}
	if !forNodes {
		nameClasses(t, r.distinctNames(classesKey, classes))
		return
	}
	m.Nodes = &model.NodeColumns{Labels: named, Features: r.distinctNames(featureNamesKey, m.Network.Nodes.Columns())}
	if t.Kind != model.MultiLabel {
		if m.Nodes.Classes = r.distinctNames(classesKey, classes); m.Nodes.Classes == nil {
			m.Nodes.Classes = numerals("", classes)
		}
	}
}

func (r *reading) readTargetScaling() {
	t, targets := &r.model.Task, len(r.model.Task.Targets)
	if t.Mean = list[float64](&r.arguments, "target_mean", targets); t.Mean == nil {
		t.Mean = make([]float64, targets)
	}
	if t.Deviation = list[float64](&r.arguments, "target_std", targets); t.Deviation == nil {
		t.Deviation = slices.Repeat([]float64{1}, targets)
	}
}

func (r *reading) distinctNames(argument string, length int) []string {
	names := list[string](&r.arguments, argument, length)
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		r.failf("%s lists a name twice", argument)
	}
	return names
}

// nameClasses keeps ascending numbers as numbers, which is how data holds them.
func nameClasses(t *model.Task, names []string) {
	var numbers []float64
	for _, name := range names {
		if value, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, float64(value))
		}
	}
	if len(numbers) == len(t.Classes) && slices.IsSorted(numbers) {
		t.Classes = numbers
	} else {
		t.ClassNames = names
	}
}

func numerals(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}
