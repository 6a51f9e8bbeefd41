package report

import (
	"fmt"

	"github.com/graphfold/graphfold/model"
)

func (p *Page) addHistory() {
	s := section{Title: "Training", Lead: "A dot marks the epoch whose weights the file holds."}
	for _, r := range p.runs {
		name := r.Task.Metric
		valid := r.byEpoch(r.Path, func(e model.Epoch) model.Number { return e.Valid })
		if len(valid.points) == 0 {
			p.leaveOut("The %s of %s by epoch: no epoch has a validation score.", name, r.Path)
			continue
		}
		s.chart(chart{Title: fmt.Sprintf("Validation %s by epoch", name), x: epochAxis, y: axis{label: string(name)}}).add(valid, r.bestOf(valid))
	}
	for _, r := range p.runs {
		training := r.byEpoch(r.Path+", training", func(e model.Epoch) model.Number { return model.Number(e.Loss) })
		valid := r.byEpoch(r.Path+", validation", func(e model.Epoch) model.Number { return e.ValidLoss })
		training.Mark = dashed
		if len(training.points) > 0 {
			s.chart(chart{Title: "Loss by epoch", x: epochAxis, y: axis{label: "loss"}}).add(training, valid, r.bestOf(valid))
		}
	}
	p.add(s)
}

var epochAxis = axis{label: "epoch", whole: true}

// byEpoch passes over the epochs in which the figure is undefined.
func (r *run) byEpoch(name string, figure func(model.Epoch) model.Number) series {
	s := series{Name: name, Colour: r.Colour, Mark: line}
	for i, epoch := range r.Training.History {
		if y := figure(epoch); y.Defined() {
			s.points = append(s.points, point{X: float64(i + 1), Y: float64(y)})
		}
	}
	return s
}

func (r *run) bestOf(curve series) series {
	best := series{Colour: r.Colour, Mark: dots, size: 7}
	for _, at := range curve.points {
		if int(at.X) == r.Training.BestEpoch {
			best.points = append(best.points, at)
		}
	}
	return best
}
