package report

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/sketch"
)

func (p *Page) addFolding(ctx context.Context) {
	s := section{Title: "Folding", Lead: "Nodes with the same surroundings share a row, so larger batches fold further."}
	p.chartRows(ctx, &s)
	p.chartMemory(ctx, &s)
	p.add(s)
}

// chartRows depends on the runs only for its depth, and for how the edges are read.
func (p *Page) chartRows(ctx context.Context, s *section) {
	for _, directed := range []bool{false, true} {
		runs := slices.DeleteFunc(p.runsWithData(), func(r *run) bool { return r.Directed != directed })
		if len(runs) == 0 {
			continue
		}
		set, depth := runs[0].data.Graphs, 0
		for _, r := range runs {
			depth = max(depth, r.Network.Layers)
		}
		table, err := sketch.RowsByBatch(ctx, set, sketch.UsualBatches(set.Len(), runs[0].Training.Settings.Batch), depth, 0)
		if err != nil {
			p.leaveOut("Rows by depth: %v.", err)
			continue
		}
		blank := chart{Title: "Rows by depth", x: axis{label: "depth", whole: true}, y: axis{label: "rows, % of nodes", fromZero: true}}
		if directed {
			blank.Title += ", with edges as listed"
		}
		c := s.chart(blank)
		for i, rows := range table {
			curve := series{Name: fmt.Sprint("batch ", rows.Batch), Colour: shade(i, len(table)), Mark: line, size: 5}
			if rows.Batch == set.Len() {
				curve.Name = fmt.Sprintf("all %d graphs", set.Len())
			}
			for d, share := range rows.Share {
				curve.points = append(curve.points, point{X: float64(d), Y: 100 * float64(share)})
			}
			c.add(curve)
		}
	}
}

func (p *Page) chartMemory(ctx context.Context, s *section) {
	batchAxis := axis{label: "graphs in a batch", log: true}
	for runs := p.runsWithData(); len(runs) > 0; {
		r, before := runs[0], len(runs)
		runs = slices.DeleteFunc(runs, func(other *run) bool { return reflect.DeepEqual(footprint(other), footprint(r)) })
		name := r.Path
		if alike := before - len(runs) - 1; alike > 0 {
			name += fmt.Sprintf(" and %d more like it", alike)
		}
		settings := r.Training.Settings
		settings.Epochs = 1
		table, err := sketch.MemoryByBatch(ctx, r.data, settings, sketch.UsualBatches(r.data.Graphs.Len(), settings.Batch))
		if err != nil {
			p.leaveOut("The memory of %s by batch size: %v.", name, err)
			continue
		}
		folded := series{Name: fmt.Sprintf("%s, fold %v", name, settings.Fold), Colour: r.Colour, Mark: line, size: 5}
		share, unfolded := folded, series{Name: name + ", unfolded", Colour: r.Colour, Mark: dashed}
		for _, m := range table {
			batch := float64(m.Batch)
			folded.points = append(folded.points, point{X: batch, Y: float64(m.ActivationBytes) / 1e6})
			unfolded.points = append(unfolded.points, point{X: batch, Y: float64(m.UnfoldedBytes) / 1e6})
			share.points = append(share.points, point{X: batch, Y: 100 * m.Share()})
		}
		s.chart(chart{
			Title: "Memory by batch size", Note: "The most that a step of the first epoch keeps for its backward pass.",
			x: batchAxis, y: axis{label: "activations, MB", log: true},
		}).add(folded, unfolded)
		s.chart(chart{Title: "Share of memory by batch size", x: batchAxis, y: axis{label: "% of unfolded", fromZero: true}}).add(share)
	}
}

// footprint clears the settings that leave a run's memory much the same, so that the seeds of one model share a line.
func footprint(r *run) model.Settings {
	s := r.Training.Settings
	s.Seed, s.Rate, s.Decay, s.Epochs, s.Patience = 0, 0, 0, 0, 0
	return s
}
