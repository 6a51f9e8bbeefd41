package main

import (
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

// trainLog tells a person how a run is going.
type trainLog struct {
	*progress
	metric             metric.Name
	epochs, epochsDone int
	every              int // one epoch in so many gets a line
	validates, warned  bool
	fold               string // of a cross-validation, before an epoch's label
}

func (l *trainLog) start(s train.Start) {
	m := s.Model
	l.metric, l.epochs, l.epochsDone = m.Task.Metric, m.Training.Settings.Epochs, len(m.Training.History)
	if l.items, l.every = itemsOf(m), 1; m.Molecules != nil && s.Train < 500 { // whose epochs are many and brief
		l.every = max(l.epochs/50, 1)
	}
	l.noteReading(s.Notes, s.Skipped)
	if len(s.Unlabelled) > 0 {
		l.note("skipped %d with no label, on lines %s", len(s.Unlabelled), listed(strings.Fields(strings.Trim(fmt.Sprint(s.Unlabelled), "[]"))))
	}
	l.note("data: %s, %s split: %d train, %d valid, %d test", m.Training.Data.Name, m.Training.Data.Split, s.Train, s.Valid, s.Test)
	if s.LeftOut > 0 && m.Nodes != nil {
		l.note("left out: %d nodes of the split with no label", s.LeftOut)
	} else if s.LeftOut > 0 {
		l.note("left out: %d %s with no label or no nodes", s.LeftOut, l.items)
	}
	l.note("task: %s", describeTask(m))
	if m.Molecules != nil {
		l.noteMolecules(m)
	}
	if m.Molecules != nil && m.Training.Data.Graphs > 50_000 {
		allowGarbage(8) // which is still a few megabytes
	}
	settings := m.Training.Settings
	steps := fmt.Sprint("fold ", settings.Fold)
	if m.Nodes != nil && settings.Batch >= s.Train {
		steps = "all training nodes in each step"
	} else if m.Nodes != nil {
		steps = fmt.Sprintf("%d nodes in a step, with %v neighbours drawn", settings.Batch, settings.Fanout)
	}
	l.note("model: %s; %s; on %s in %v", describeNetwork(m), steps, s.Device, settings.Precision)
	if l.validates = s.Valid > 0; !l.validates {
		l.note("there are no validation %s, so the last epoch is kept", l.items)
	}
	if l.epochsDone > 0 {
		l.note("resuming after epoch %d", l.epochsDone)
	}
}

func (l *trainLog) noteMolecules(m *model.Model) {
	features := m.Molecules.Features
	if names := m.Descriptors(); names != nil {
		features += ", and the descriptors " + listed(names)
	}
	l.note("features: %s", features)
	const rare = 0.05
	if t := m.Task; t.Kind == model.Binary && min(t.Usual[0], 1-t.Usual[0]) < rare && !m.Training.Settings.Balance {
		l.note("one class has only %.1f%% of the labels; --balance would weigh both the same", 100*min(t.Usual[0], 1-t.Usual[0]))
	}
}

func (l *trainLog) startFold(number, of int) { l.fold = fmt.Sprintf("fold %d/%d, ", number, of) }

func (l *trainLog) label(epoch int) string {
	return fmt.Sprintf("%sepoch %d/%d", l.fold, epoch, l.epochs)
}

func (l *trainLog) step(epoch, done, total int) { l.show(l.label(epoch), done, total) }

func (l *trainLog) epoch(r train.Report) {
	l.epochsDone = r.Number
	if l.validates && !r.Valid.Defined() && !l.warned {
		l.warned = true
		l.note("%s is undefined on the validation %s, which hold one class, so the best epoch is chosen by their loss", l.metric, l.items)
	}
	if r.Number%l.every != 0 && r.Number != l.epochs {
		return
	}
	best := ""
	if r.Best {
		best = "  best"
	}
	l.note("%s  loss %.4f  valid %s %v  %.0f %s/s%s", l.label(r.Number), r.Loss, l.metric, r.Valid, r.GraphsPerSecond, l.items, best)
}
