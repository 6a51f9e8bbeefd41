package serve

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/model"
)

// The names of the outputs.
const (
	predictionOutput    = "prediction"
	probabilitiesOutput = "probabilities"
	spreadOutput        = "spread"
	errorOutput         = "error"
)

// result is the answer to one query.
type result struct {
	outputs map[string]tensor
	errors  []error // nil for each item that has a prediction
	notes
}

// notes count what a query's answers left out or replaced.
type notes struct {
	SkippedEdges int `json:"skipped_edges,omitzero"`
	UnknownNodes int `json:"unknown_nodes,omitzero"`
}

// outputLayout says what a model answers.
type outputLayout struct {
	task    model.Task
	classes []string
	outputs []port // the first is the prediction
}

func layoutOf(m *model.Model) outputLayout {
	classes, named := m.Classes()
	l, task := outputLayout{task: m.Task, classes: classes}, m.Task
	width := len(task.Targets)
	l.outputs = []port{tablePort(predictionOutput, typeFloat64, width)}
	if task.Kind == model.Subtokens || task.Kind == model.MultiClass && named {
		l.outputs[0].Datatype = typeText
	}
	if task.Kind == model.MultiClass {
		width = len(l.classes)
		l.outputs = append(l.outputs, tablePort(probabilitiesOutput, typeFloat64, width))
	}
	if m.Size() > 1 {
		l.outputs = append(l.outputs, tablePort(spreadOutput, typeFloat64, width))
	}
	l.outputs = append(l.outputs, listPort(errorOutput, typeText))
	return l
}

// resultOf returns some of a batch's rows.
func (l *outputLayout) resultOf(p *model.Predictions, first, count int) result {
	r := result{outputs: map[string]tensor{}, errors: p.Errors[first:][:count], notes: notes{p.SkippedEdges, p.UnknownNodes}}
	width, remarks := len(p.Targets), make([]string, count)
	rowsOf := func(cells []float64) tensor {
		return tensor{shape: []int{count, width}, numbers: cells[first*width:][:count*width]}
	}
	for i := range remarks {
		remarks[i] = p.Remark(first + i)
	}
	r.outputs[errorOutput] = textList(remarks...)
	switch l.task.Kind {
	case model.Subtokens:
		r.outputs[predictionOutput] = tensor{shape: []int{count, 1}, texts: p.Words[first:][:count]}
	case model.MultiClass:
		r.outputs[predictionOutput], r.outputs[probabilitiesOutput] = l.likeliest(rowsOf(p.Values)), rowsOf(p.Values)
	default:
		r.outputs[predictionOutput] = rowsOf(p.Values)
	}
	if p.Spread != nil {
		r.outputs[spreadOutput] = rowsOf(p.Spread)
	}
	return r
}

// likeliest names each row's class, or gives its label if that is a number.
func (l *outputLayout) likeliest(probabilities tensor) tensor {
	t := tensor{shape: []int{probabilities.rows(), 1}}
	for row := range slices.Chunk(probabilities.numbers, len(l.classes)) {
		name, label := "", math.NaN()
		if class := slices.Index(row, slices.Max(row)); class >= 0 { // NaN is found nowhere
			name, label = l.classes[class], l.task.Classes[class]
		}
		if l.outputs[0].Datatype == typeText {
			t.texts = append(t.texts, name)
		} else {
			t.numbers = append(t.numbers, label)
		}
	}
	return t
}
