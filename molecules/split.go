package molecules

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
)

// The ways to split molecules. None lets repeats of one molecule lie in two parts.
const (
	ByScaffold = "scaffold" // molecules with the same rings and linkers stay together
	ByCompound = "compound" // at random, but the salts and stereoisomers of a compound stay together
	AtRandom   = "random"
	ByColumn   = "column" // as the table's column "split" says
)

// HasSplitColumn reports whether the table has a split of its own.
func (d *Data) HasSplitColumn() bool { return d.given.parts != nil }

// Divide sets the Split of the labelled molecules, which is 80/10/10 if it is drawn. With no way
// given, it goes by the column, or else by scaffold, or at random if there are too few scaffolds.
func (d *Data) Divide(way string, seed uint64) (err error) {
	labelled := slices.DeleteFunc(graph.Numbers(len(d.Lines)), func(g int32) bool { return !d.isLabelled(g) })
	switch {
	case len(labelled) == 0:
		return fmt.Errorf("%s: no molecule has a label for %q", d.Path, d.Labels.Names)
	case way == ByColumn && !d.HasSplitColumn():
		return fmt.Errorf("%s: no column holds train, valid and test", d.Path)
	case way == ByColumn || way == "" && d.HasSplitColumn():
		d.Split, err = d.obey(labelled)
		return err
	}
	parts, way, err := d.draw(way, labelled, []float64{8, 1, 1}, seed)
	if err != nil {
		return err
	}
	if d.Split = (&dataset.Split{Name: way, Train: parts[inTrain], Valid: parts[inValid], Test: parts[inTest]}); way == AtRandom {
		d.noteOtherForms()
	}
	return nil
}

// noteOtherForms only warns, since a model file names its split, and the same name must draw the same parts again.
func (d *Data) noteOtherForms() {
	trained, seen := make([]bool, len(d.compound)), 0
	for _, g := range d.Split.Train {
		trained[d.compound[g]] = true
	}
	for _, g := range d.Split.Test {
		if trained[d.compound[g]] {
			seen++
		}
	}
	if seen > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("another salt or stereoisomer of %d of the %d test molecules is in train, which may flatter the scores; --split %s keeps those together",
			seen, len(d.Split.Test), ByCompound))
	}
}

// Folds returns the splits of a cross-validation of divided data, in which each molecule is
// tested once. The test molecules of a table's own split stay out of all.
func (d *Data) Folds(count int, way string, seed uint64) ([]*dataset.Split, error) {
	members := slices.Concat(d.Split.Train, d.Split.Valid)
	if d.Split.Name != ByColumn {
		members = append(members, d.Split.Test...)
	}
	if way == ByColumn {
		way = ""
	}
	if d.Split.Name == AtRandom {
		way = AtRandom
	}
	slices.Sort(members)
	tests, way, err := d.draw(way, members, slices.Repeat([]float64{1}, count), seed)
	if err != nil {
		return nil, err
	}
	var folds []*dataset.Split
	for i, test := range tests {
		if len(test) == 0 {
			return nil, fmt.Errorf("%s: there are too few different molecules for %d folds", d.Path, count)
		}
		rest := slices.Concat(slices.Concat(tests[:i]...), slices.Concat(tests[i+1:]...))
		parts := deal(rest, d.groups(way), d.strata(), []float64{8, 1}, seed+uint64(i)+1)
		folds = append(folds, &dataset.Split{Name: way, Train: parts[inTrain], Valid: parts[inValid], Test: test})
	}
	return folds, nil
}

func (d *Data) groups(way string) []int32 {
	switch way {
	case AtRandom:
		return d.molecule
	case ByCompound:
		return d.compound
	}
	return d.scaffold
}

// draw deals molecules out in the given proportions, and returns the way that it took.
func (d *Data) draw(way string, members []int32, shares []float64, seed uint64) (parts [][]int32, taken string, err error) {
	if !slices.Contains([]string{"", ByScaffold, ByCompound, AtRandom}, way) {
		return nil, "", fmt.Errorf("molecules cannot be split by %q; choose %s, %s, %s or %s", way, ByScaffold, ByCompound, AtRandom, ByColumn)
	}
	parts = deal(members, d.groups(way), d.strata(), shares, seed)
	if way == AtRandom || way == ByCompound {
		return parts, way, nil
	}
	var whole float64
	for _, share := range shares {
		whole += share
	}
	fair := true
	for i, part := range parts {
		fair = fair && float64(len(part)) >= shares[i]/whole*float64(len(members))/3
	}
	if fair {
		return parts, ByScaffold, nil
	}
	sizes, largest := map[int32]int{}, 0
	for _, g := range members {
		sizes[d.scaffold[g]]++
		largest = max(largest, sizes[d.scaffold[g]])
	}
	cause := fmt.Sprintf("there are too few scaffolds to split by: %d of %d molecules share one, and those with no ring count as one", largest, len(members))
	if way == ByScaffold {
		return nil, "", fmt.Errorf("%s: %s; give --split random", d.Path, cause)
	}
	d.Notes = append(d.Notes, cause+"; so they are dealt at random, which flatters the scores")
	return d.draw(AtRandom, members, shares, seed)
}
