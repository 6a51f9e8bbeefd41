package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/nn"
)

// MaxClasses limits a multi-class task.
const MaxClasses = 100_000

// ChooseTask finds the task that the labels pose, where the settings leave it open.
// The scale of a regression, and a vocabulary, come from the training graphs alone.
func ChooseTask(data *dataset.Dataset, labels dataset.Labels, training []int32, s Settings) (Task, error) {
	t := Task{Kind: s.Task, Targets: labels.Names}
	if s.Form == nn.ForNodes {
		return t, fmt.Errorf("%s holds many graphs, and these settings are for the nodes of one large graph", data.Path)
	}
	if labels.Kind == dataset.Subtokens {
		t.Kind, t.Vocabulary, t.Positions = cmp.Or(t.Kind, Subtokens), commonestWords(labels, training), positions
	} else if t.Kind != Regression {
		t.Classes = distinctValues(labels.Values)
	}
	if t.Kind == "" {
		t.Kind = guessKind(labels, t.Classes)
	}
	if err := t.Kind.suits(labels); err != nil {
		return t, err
	}
	if t.Kind == Regression {
		t.Classes = nil
		t.standardise(labels, training)
	}
	published := metric.Name(data.Metric)
	if !slices.Contains(t.Kind.metrics(), published) {
		published = ""
	}
	t.Metric = cmp.Or(s.Metric, published, t.Kind.metrics()[0])

	err := t.validate()
	switch {
	case len(t.Classes) == 1:
		err = fmt.Errorf("every label is %g, so there is nothing to learn", t.Classes[0])
	case len(t.Classes) > MaxClasses:
		err = fmt.Errorf("there are over %d classes, which is the limit", MaxClasses)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", labels.Path, err)
	}
	t.Usual = cache.Remember("usual", func() []float64 { return t.usualAnswers(labels, training) }, t, labels.Values, training)
	return t, nil
}

// suits reports an error if the kind takes words and the labels are numbers, or the reverse.
func (k Kind) suits(labels dataset.Labels) error {
	switch words := labels.Kind == dataset.Subtokens; {
	case words && k != Subtokens:
		return fmt.Errorf("%s: the labels are sub-tokens, but a %s task needs numbers", labels.Path, k)
	case !words && k == Subtokens:
		return fmt.Errorf("%s: the labels are numbers, but a %s task needs words", labels.Path, k)
	}
	return nil
}

// distinctValues returns the labels in order. It gives up once there are too many to be classes.
func distinctValues(values []float64) []float64 {
	return cache.Remember("classes", func() []float64 {
		seen, last := map[float64]bool{}, math.NaN()
		for _, v := range values {
			if v != last && !math.IsNaN(v) && len(seen) <= MaxClasses {
				seen[v+0], last = true, v
			}
		}
		return slices.Sorted(maps.Keys(seen))
	}, values)
}

func guessKind(labels dataset.Labels, values []float64) Kind {
	whole := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	if labels.Kind == dataset.Measurements || !whole || len(values) == 0 {
		return Regression
	}
	first, last, several := values[0], values[len(values)-1], len(labels.Names) > 1
	// Class numbers count up from 0 or 1 with no gap, and each has several graphs.
	numbered := (first == 0 || first == 1) && last-first == float64(len(values)-1) && 2*len(values) <= len(labels.Values)
	switch {
	case len(values) <= 2 && several:
		return MultiLabel
	case len(values) <= 2:
		return Binary
	case labels.Kind == dataset.Classes || numbered && !several:
		return MultiClass
	}
	return Regression
}

func (t *Task) standardise(labels dataset.Labels, training []int32) {
	for target := range t.Targets {
		var m nn.Moments
		for _, g := range training {
			if v := labels.Row(int(g))[target]; !math.IsNaN(v) {
				m.Add(v)
			}
		}
		t.Mean, t.Deviation = append(t.Mean, m.Mean), append(t.Deviation, m.Deviation())
	}
}

// SelectLabels returns the named label columns, or all if none is named.
func SelectLabels(data *dataset.Dataset, names []string) (dataset.Labels, error) {
	all := data.Labels
	if len(all.Names) == 0 {
		return all, errors.New(data.Path + ": the data has no labels")
	}
	if len(names) == 0 || slices.Equal(names, all.Names) {
		return all, nil
	}
	picked := dataset.Labels{Path: all.Path, Kind: all.Kind, Words: all.Words, Values: make([]float64, data.Graphs.Len()*len(names))}
	for target, name := range names {
		column := slices.Index(all.Names, name)
		if column < 0 {
			column = slices.IndexFunc(all.Names, func(other string) bool { return strings.EqualFold(other, name) })
		}
		if column < 0 {
			return picked, fmt.Errorf("%s: there is no target %q; the targets are %q", all.Path, name, all.Names)
		}
		if slices.Contains(picked.Names, all.Names[column]) {
			return picked, fmt.Errorf("the target %q is named twice", name)
		}
		picked.Names = append(picked.Names, all.Names[column])
		for g := range data.Graphs.Len() {
			picked.Values[g*len(names)+target] = all.Row(g)[column]
		}
	}
	return picked, nil
}
