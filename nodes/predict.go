package nodes

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Predict answers for every node, or a shard of them, from the whole graph.
func (g *Graph) Predict(opts model.RunOptions) (p *model.Predictions, err error) {
	if err := opts.Shard.Validate(); err != nil {
		return nil, err
	}
	start := time.Now()
	g.Ranks = opts.Ranks
	err = WithNetwork(g.Model, opts, func(_ backend.Backend, n *nn.Network) error {
		all := ranks.Cut(opts.Shard, graph.Numbers(g.Data.Count))
		p = g.Predictions(all, g.Whole().Outputs(n, all), opts.Probabilities)
		p.Elapsed = time.Since(start)
		return nil
	})
	return p, err
}

// Predictions names the classes in some nodes' outputs, or gives each class's probability.
func (g *Graph) Predictions(nodes []int32, outputs []float32, probabilities bool) *model.Predictions {
	task, classes := g.Model.Task, g.Model.Nodes.Classes
	p := &model.Predictions{Targets: task.Targets, Values: task.Decode(nodes, outputs).Values(), Errors: make([]error, len(nodes)), RowsRatio: 1, Notes: g.Data.Notes}
	ids := dataset.Column{Name: cmp.Or(g.Data.IDName, "id"), Cells: make([]string, 0, len(nodes))}
	for i, node := range nodes {
		if ids.Cells = append(ids.Cells, g.ID(node)); math.IsNaN(p.Row(i)[0]) {
			p.Errors[i] = model.ErrOverflow
			p.Failed++
		}
	}
	p.Columns = []dataset.Column{ids}
	switch {
	case task.Kind != model.MultiClass:
	case probabilities:
		p.Targets, p.Values = nil, task.Estimates(outputs)
		for _, class := range classes {
			p.Targets = append(p.Targets, task.Targets[0]+"_"+class)
		}
	default:
		p.Words = make([]string, len(nodes))
		for i, class := range p.Values {
			if p.Values[i] = math.NaN(); p.Errors[i] == nil {
				p.Words[i] = classes[int(class)]
			}
		}
	}
	return p
}

// Exam is the answers for some labelled nodes, under a name.
type Exam struct {
	name    string
	answers model.Answers
}

// Exam takes the outputs of some nodes, after which there may be more, and keeps those with labels.
func (g *Graph) Exam(name string, nodes []int32, outputs []float32) Exam {
	labelled, width := g.Labelled(nodes), g.Model.Network.Outputs
	kept := make([]float32, 0, len(labelled)*width)
	for i, node := range nodes {
		if next := len(kept) / width; next < len(labelled) && labelled[next] == node {
			kept = append(kept, outputs[i*width:][:width]...)
		}
	}
	return Exam{name, g.Model.Task.Decode(labelled, kept)}
}

// Metric returns the exam's score, which is undefined if it has no nodes.
func (g *Graph) Metric(exam Exam) model.Number { return model.Number(g.Truth.Score(exam.answers).Mean) }

// Score returns an evaluation with a part for each exam.
func (g *Graph) Score(exams ...Exam) (*model.Evaluation, error) {
	e := &model.Evaluation{Metric: g.Model.Task.Metric, Targets: g.Model.Task.Targets, OtherSplit: g.OtherSplit(), Notes: g.Data.Notes}
	if len(g.Data.Labels.Classes) == 0 {
		return nil, fmt.Errorf("%s: no node has a label to score against; the model's were in %q", g.Data.Path, g.Model.Nodes.Labels)
	}
	if g.Split != nil {
		e.Split = g.Split.Name
	}
	for _, exam := range exams {
		if err := g.Overflow(exam.answers); err != nil {
			return nil, err
		}
		e.Parts = append(e.Parts, g.Truth.Part(exam.name, exam.answers))
	}
	return e, nil
}

// Evaluate scores each part of the split that ChooseSplit finds, on the graph that training gave it.
func (g *Graph) Evaluate(split string, opts model.RunOptions) (e *model.Evaluation, err error) {
	g.Ranks = opts.Ranks
	if err := g.ReadLabels(); err != nil {
		return nil, err
	} else if err := g.ChooseSplit(split); err != nil {
		return nil, err
	}
	g.KeepTestUnseen(cmp.Or(g.Split, &dataset.Split{Name: model.RecordedSplit, Test: graph.Numbers(g.Data.Count)}))
	err = WithNetwork(g.Model, opts, func(_ backend.Backend, n *nn.Network) (err error) {
		exam := func(name string, part *Part, nodes []int32) Exam {
			return Exam{name, part.Answer(n, g.Labelled(nodes))}
		}
		if s := g.Split; s != nil {
			e, err = g.Score(exam("train", g.ForTraining(), s.Train), exam("valid", g.ForValidation(), s.Valid), exam("test", g.Whole(), s.Test))
		} else {
			e, err = g.Score(exam("all", g.Whole(), graph.Numbers(g.Data.Count)))
		}
		return err
	})
	return e, err
}

// WithNetwork puts a model on a device for the time of use.
func WithNetwork(m *model.Model, opts model.RunOptions, use func(backend.Backend, *nn.Network) error) (err error) {
	device, err := model.OpenDevice(opts.Device, opts.Threads, opts.Precision)
	if err != nil {
		return err
	}
	defer device.Close()
	defer backend.Recover(&err)
	return use(device, nn.New(device, m.Network, m.Weights))
}
