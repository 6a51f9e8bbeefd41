package main

import (
	"fmt"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/train"
)

// trainLog tells a person how a run is going.
type trainLog struct {
	*progress
	metric             metric.Name
	epochs, epochsDone int
	validates, warned  bool
}

func (l *trainLog) start(s train.Start) {
	m := s.Model
	l.metric, l.epochs, l.epochsDone = m.Task.Metric, m.Training.Settings.Epochs, len(m.Training.History)
	l.items = itemsOf(m)
	for _, note := range s.Notes {
		l.note("%s", note)
	}
	l.note("data: %s, %s split: %d train, %d valid, %d test", m.Training.Data.Name, m.Training.Data.Split, s.Train, s.Valid, s.Test)
	if s.LeftOut > 0 {
		l.note("left out: %d %s", s.LeftOut, map[string]string{"graphs": "graphs with no label or no nodes", "nodes": "nodes of the split with no label"}[l.items])
	}
	l.note("task: %s", describeTask(m))
	settings := m.Training.Settings
	steps := fmt.Sprint("fold ", settings.Fold)
	if m.Nodes != nil && settings.Batch >= s.Train {
		steps = "all training nodes in each step"
	} else if m.Nodes != nil {
		steps = fmt.Sprintf("%d nodes in a step, with %v neighbours drawn", settings.Batch, settings.Fanout)
	}
	l.note("model: %s; %s; on %s in %v", describeNetwork(m.Network), steps, s.Device, settings.Precision)
	if l.validates = s.Valid > 0; !l.validates {
		l.note("there are no validation %s, so the last epoch is kept", l.items)
	}
	if l.epochsDone > 0 {
		l.note("resuming after epoch %d", l.epochsDone)
	}
}

func (l *trainLog) label(epoch int) string { return fmt.Sprintf("epoch %d/%d", epoch, l.epochs) }

func (l *trainLog) step(epoch, done, total int) { l.show(l.label(epoch), done, total) }

func (l *trainLog) epoch(r train.Report) {
	l.epochsDone = r.Number
	if l.validates && !r.Valid.Defined() && !l.warned {
		l.warned = true
		l.note("%s is undefined on the validation %s, which hold one class, so the best epoch is chosen by their loss", l.metric, l.items)
	}
	best := ""
	if r.Best {
		best = "  best"
	}
	l.note("%s  loss %.4f  valid %s %v  %.0f %s/s%s", l.label(r.Number), r.Loss, l.metric, r.Valid, r.GraphsPerSecond, l.items, best)
}
