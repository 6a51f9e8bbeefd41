package report

import (
	"context"
	"fmt"
	"math"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

const (
	mostTargets = 12   // of one run; molpcba has 128
	mostPoints  = 2000 // of one series, to keep the page small
)

func (p *Page) addPredictions(ctx context.Context, split string) {
	s := section{Title: "Predictions", Lead: "On the test graphs, or where there are none, on the part that the legend names."}
	for _, r := range p.runsWithData() {
		var err error
		if r.outcomes, err = r.HeldOut(ctx, r.data, split, model.RunOptions{}); err != nil {
			p.leaveOut("The predictions of %s: %v.", r.Path, err)
			continue
		}
		if o := r.outcomes; r.Task.Kind == model.Subtokens {
			p.leaveOut("The predictions of %s, since sub-tokens have no plot: their %s is %v on %d graphs (%s).", r.Path, r.Task.Metric, o.Score, o.Graphs, o.Name)
			continue
		}
		targets := r.Task.Targets
		if len(targets) > mostTargets {
			p.leaveOut("The predictions of %s for all but the first %d of its %d targets.", r.Path, mostTargets, len(targets))
			targets = targets[:mostTargets]
		}
		for target, name := range targets {
			answers, blank := r.answers(target)
			if len(answers.points) == 0 {
				p.leaveOut("The predictions of %s for %s: the %s graphs lack labels, or one of the two classes.", r.Path, name, r.outcomes.Name)
				continue
			}
			s.chart(blank).add(answers)
		}
	}
	p.add(s)
}

// answers returns the run's series for one target, and the chart that suits its task.
func (r *run) answers(target int) (series, chart) {
	o, name := r.outcomes, r.Task.Targets[target]
	var predicted, actual []float64
	for i := target; i < len(o.Actual); i += len(r.Task.Targets) {
		if !math.IsNaN(o.Actual[i]) {
			predicted, actual = append(predicted, o.Predicted[i]), append(actual, o.Actual[i])
		}
	}
	s := series{Colour: r.Colour, Name: fmt.Sprintf("%s: %s %v on %d graphs (%s)", r.Path, r.Task.Metric, o.PerTarget[target], len(actual), o.Name)}
	if o.OtherSplit {
		s.Name += ", which it may have seen in training"
	}
	switch r.Task.Kind {
	case model.Regression:
		for i := range actual {
			s.points = append(s.points, point{X: actual[i], Y: predicted[i]})
		}
		if len(actual) > mostPoints {
			s.Name += fmt.Sprintf(", of which %d are drawn", mostPoints)
		}
		s.Mark, s.size, s.points = dots, 4, thinned(s.points, mostPoints)
		return s, chart{Title: "Predicted against measured: " + name, x: axis{label: "measured"}, y: axis{label: "predicted"}, diagonal: true}
	case model.MultiClass:
		s.Mark, s.points = rings, confusion(predicted, actual, r.Task.Classes)
		return s, chart{
			Title: "Predicted against true class: " + name, Note: "A ring's area is in proportion to its graphs.",
			x: axis{label: "true class", whole: true}, y: axis{label: "predicted class", whole: true}, diagonal: true,
		}
	default:
		for _, rates := range metric.ROC(predicted, actual) {
			s.points = append(s.points, point{X: rates.FalsePositive, Y: rates.TruePositive})
		}
		s.Mark, s.points = line, thinned(s.points, mostPoints)
		return s, chart{Title: "ROC: " + name, x: axis{label: "false positive rate"}, y: axis{label: "true positive rate"}, diagonal: true}
	}
}

// confusion returns a point for each pair of classes that occurs, weighted by its graphs.
func confusion(predicted, actual, classes []float64) (cells []point) {
	places := map[point]int{}
	for i := range actual {
		cell := point{X: classes[int(actual[i])], Y: classes[int(predicted[i])]}
		if _, ok := places[cell]; !ok {
			places[cell], cells = len(cells), append(cells, cell)
		}
		cells[places[cell]].Weight++
	}
	return cells
}

// thinned keeps the two ends, and evenly spaced points between them.
func thinned(points []point, most int) []point {
	if len(points) <= most {
		return points
	}
	kept := make([]point, most)
	for i := range kept {
		kept[i] = points[i*(len(points)-1)/(most-1)]
	}
	return kept
}
