//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

// row is a line of the paper's table: all of a run's settings but its seed.
type row struct {
	Setup, Model string
	Layers       int
	Fold         string
}

// rowOf tells datasets apart by their contents, since two may have one name.
func rowOf(data *dataset.Dataset, s model.Settings) row {
	source := model.SourceOf(data, data.Labels)
	name := fmt.Sprintf("%s-%.6s", filepath.Base(data.Path), source.Fingerprint)
	if data.Split != nil {
		name += fmt.Sprintf("-%.6s", model.SplitFingerprint(data.Split))
	}
	r := row{fmt.Sprintf("%s %s %v %d-epochs", name, s.Preset, s.Precision, s.Epochs), s.Model, s.Layers, s.Fold.String()}
	if !s.VirtualNode {
		r.Setup += " no-virtual-node"
	}
	return r
}

// score is a finished run.
type score struct {
	Row             row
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

func (s score) save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(s) })
}

// spread returns the mean and the sample deviation, which is NaN for one score.
func spread[Score any](scores []Score, figure func(Score) float64) (mean, deviation float64) {
	for _, s := range scores {
		mean += figure(s) / float64(len(scores))
	}
	for _, s := range scores {
		deviation += math.Pow(figure(s)-mean, 2) / float64(len(scores)-1)
	}
	return mean, math.Sqrt(deviation)
}

func readScores(dir string) (map[row][]score, error) {
	files, err := os.ReadDir(dir)
	rows := map[row][]score{}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		var s score
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err = cmp.Or(err, json.Unmarshal(text, &s)); err != nil {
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
	for _, r := range slices.SortedFunc(maps.Keys(rows), func(a, b row) int {
		return cmp.Or(cmp.Compare(a.Setup, b.Setup), cmp.Compare(a.Layers, b.Layers), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Fold, b.Fold))
	}) {
		scores, unfolded := rows[r], r
		if r.Setup != setup {
			setup = r.Setup
			table.line("\n%s\nmodel\tlayers\tfold\tseeds\tvalid %[2]s\ttest %[2]s\trows\tactivations, MB\tof off's\ton", setup, scores[0].Metric)
		}
		both := func(figure func(score) float64) string {
			mean, deviation := spread(scores, figure)
			return strings.TrimSuffix(fmt.Sprintf("%.4f ± %.4f", mean, deviation), " ± NaN")
		}
		megabytes := func(s score) float64 { return float64(s.ActivationBytes) / 1e6 }
		kept, _ := spread(scores, megabytes)
		ratio, _ := spread(scores, func(s score) float64 { return s.RowsRatio })
		share := ""
		if unfolded.Fold = "off"; rows[unfolded] != nil {
			whole, _ := spread(rows[unfolded], megabytes)
			share = fmt.Sprintf("%.0f%%", 100*kept/whole)
		}
		devices := map[string]bool{}
		for _, s := range scores {
			devices[s.Device] = true
		}
		table.line("%s\t%d\t%s\t%d\t%s\t%s\t%.0f%%\t%.0f\t%s\t%s", r.Model, r.Layers, r.Fold, len(scores),
			both(func(s score) float64 { return float64(s.Valid) }), both(func(s score) float64 { return float64(s.Test) }),
			100*ratio, kept, share, strings.Join(slices.Sorted(maps.Keys(devices)), ", "))
	}
	return table.Flush()
}
