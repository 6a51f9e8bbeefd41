//go:build linux

package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

// paperRow is a line of the paper's table: all of a run's settings but its seed.
type paperRow struct {
	Setup, Model string
	Layers       int
	Fold         string
}

// rowOf tells datasets apart by their contents, since two may have one name.
func rowOf(data *dataset.Dataset, s model.Settings) paperRow {
	source := model.SourceOf(data, data.Labels)
	name := fmt.Sprintf("%s-%.6s", filepath.Base(data.Path), source.Fingerprint)
	if data.Split != nil {
		name += fmt.Sprintf("-%.6s", model.SplitFingerprint(data.Split))
	}
	r := paperRow{fmt.Sprintf("%s %s %v %d-epochs", name, s.Preset, s.Precision, s.Epochs), s.Model, s.Layers, s.Fold.String()}
	if !s.VirtualNode {
		r.Setup += " no-virtual-node"
	}
	return r
}

// score is a finished run.
type score struct {
	Row             paperRow
	Seed            uint64
	Device          string
	Metric          metric.Name
	Valid, Test     model.Number
	RowsRatio       float64
	ActivationBytes int
	History         []model.Epoch
}

func (s score) fileName() string {
	name := fmt.Sprintf("%s %s %d-layers fold-%s seed-%d.json", s.Row.Setup, s.Row.Model, s.Row.Layers, s.Row.Fold, s.Seed)
	return strings.NewReplacer(" ", "_", ":", "-").Replace(name)
}

func readScores(dir string) (map[paperRow][]score, error) {
	files, err := os.ReadDir(dir)
	rows := map[paperRow][]score{}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		var s score
		if err := readJSON(filepath.Join(dir, file.Name()), &s); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		rows[s.Row] = append(rows[s.Row], s)
	}
	return rows, err
}

// printScores prints every run in the folder, whichever call made it.
func printScores(dir string) error {
	rows, err := readScores(dir)
	if err != nil {
		return err
	}
	table, setup := newTable(), ""
	for _, r := range slices.SortedFunc(maps.Keys(rows), func(a, b paperRow) int {
		return cmp.Or(cmp.Compare(a.Setup, b.Setup), cmp.Compare(a.Layers, b.Layers), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Fold, b.Fold))
	}) {
		scores, unfolded := rows[r], r
		if r.Setup != setup {
			setup = r.Setup
			table.line("\n%s\nmodel\tlayers\tfold\tseeds\tvalid %[2]s\ttest %[2]s\trows\tactivations, MB\tof off's\ton", setup, scores[0].Metric)
		}
		megabytes := func(s score) float64 { return float64(s.ActivationBytes) / 1e6 }
		kept := mean(scores, megabytes)
		ratio := mean(scores, func(s score) float64 { return s.RowsRatio })
		share := ""
		if unfolded.Fold = "off"; rows[unfolded] != nil {
			whole := mean(rows[unfolded], megabytes)
			share = fmt.Sprintf("%.0f%%", 100*kept/whole)
		}
		devices := map[string]bool{}
		for _, s := range scores {
			devices[s.Device] = true
		}
		table.line("%s\t%d\t%s\t%d\t%s\t%s\t%.0f%%\t%.0f\t%s\t%s", r.Model, r.Layers, r.Fold, len(scores),
			spread(scores, 4, func(s score) float64 { return float64(s.Valid) }), spread(scores, 4, func(s score) float64 { return float64(s.Test) }),
			100*ratio, kept, share, strings.Join(slices.Sorted(maps.Keys(devices)), ", "))
	}
	return table.Flush()
}
