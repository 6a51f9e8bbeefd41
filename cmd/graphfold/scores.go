package main

import (
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/model"
)

// addScores lists a part's every metric for each target, beside the trivial baseline's.
func (s *summary) addScores(part model.Part, targets []string) {
	if part.Graphs == 0 || part.Scores == nil {
		return
	}
	s.add(part.Name+" by target", "in brackets, the baseline that gives every one the same answer")
	for target, name := range targets {
		var figures []string
		for _, by := range part.Scores {
			figures = append(figures, fmt.Sprintf("%s %v (%v)", by.Metric, by.PerTarget[target], by.BaselinePerTarget[target]))
		}
		s.add("  "+name, "%s  on %d", strings.Join(figures, "  "), part.Labels[target])
	}
}

// addFolds summarises a cross-validation, and returns the same for --json.
func (s *summary) addFolds(m *model.Model) map[string]any {
	folds := m.Training.Folds
	overall := model.SpreadOf(folds, func(p model.Part) model.Number { return p.Score })
	s.add("cv "+string(m.Task.Metric), "%v, the mean and deviation of %d folds (%s)", overall, len(folds), m.Training.FoldSplit)
	perTarget := map[string]map[string]model.Spread{}
	for target, name := range m.Task.Targets {
		var figures []string
		perTarget[name] = map[string]model.Spread{}
		for i, by := range folds[0].Scores {
			own := model.SpreadOf(folds, func(p model.Part) model.Number { return p.Scores[i].PerTarget[target] })
			baseline := model.SpreadOf(folds, func(p model.Part) model.Number { return p.Scores[i].BaselinePerTarget[target] })
			figures = append(figures, fmt.Sprintf("%s %v (%v)", by.Metric, own, baseline.Mean))
			perTarget[name][string(by.Metric)], perTarget[name]["baseline_"+string(by.Metric)] = own, baseline
		}
		s.add("  "+name, "%s", strings.Join(figures, "  "))
	}
	return map[string]any{"mean": overall.Mean, "deviation": overall.Deviation, "split": m.Training.FoldSplit, "per_target": perTarget, "folds": folds}
}
