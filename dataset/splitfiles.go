package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// readSplits lists the folders under root's split folder, and reads the chosen
// one. It leaves d.Split nil if there is none and none was asked for.
func (d *Dataset) readSplits(root folder, opts Options, graphs count) (err error) {
	if root.has("split") {
		d.SplitNames, _, err = root.sub("split").list()
	}
	if opts.NoSplit {
		return nil
	}
	name := opts.Split
	if opts.OptionalSplit && !slices.Contains(d.SplitNames, name) {
		name = ""
	}
	if err == nil {
		name, err = chooseSplit(root, d.SplitNames, name)
	}
	if err != nil && opts.OptionalSplit {
		return nil
	}
	if err == nil && name != "" {
		d.Split, err = readSplit(root.sub("split").sub(name), name, graphs)
	}
	return err
}

func readSplit(dir folder, name string, graphs count) (*Split, error) {
	split := &Split{Name: name}
	files := []file{dir.file("train.csv"), dir.file("valid.csv"), dir.file("test.csv")}
	listedIn := make([]uint8, graphs.n) // an index of files plus one, or 0
	for part, list := range []*[]int32{&split.Train, &split.Valid, &split.Test} {
		err := files[part].scanRows(1, anyCount, func(s *rowScanner, row []float64) error {
			if !isWhole(row[0], 0, graphs.n-1) {
				return s.errorf("there is no graph %s: %v, numbered from 0", formatNumber(row[0]), graphs)
			}
			g := int32(row[0])
			if listedIn[g] != 0 {
				return s.errorf("graph %d is already listed in %s", g, files[listedIn[g]-1].name)
			}
			listedIn[g] = uint8(part + 1)
			*list = append(*list, g)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(split.Train) == 0 {
		return nil, noGraphs(files[0])
	}
	return split, nil
}

// chooseSplit returns one of the names of root's splits, or "" if there are none.
func chooseSplit(root folder, names []string, wanted string) (string, error) {
	dir := root.sub("split")
	switch {
	case len(names) == 0 && dir.file("train.csv").exists:
		return "", fmt.Errorf("%s: split files belong in a folder of their own, such as split/scaffold", dir.path())
	case len(names) == 0:
		if err := refusePickledSplit(dir); err != nil {
			return "", err
		}
		return "", requireNoSplit(root, wanted)
	case slices.Contains(names, wanted):
		return wanted, refusePickledSplit(dir.sub(wanted))
	case wanted != "":
		return "", fmt.Errorf("%s: no split is named %q; there is: %s", dir.path(), wanted, strings.Join(names, ", "))
	case len(names) > 1:
		return "", fmt.Errorf("%s: there are several splits; choose one of: %s", dir.path(), strings.Join(names, ", "))
	}
	return names[0], refusePickledSplit(dir.sub(names[0]))
}

// requireNoSplit fails if a split was asked of a dataset that has none.
func requireNoSplit(root folder, wanted string) error {
	if wanted == "" {
		return nil
	}
	return fmt.Errorf("%s: no split is named %q; the dataset has no split files", root.path(), wanted)
}

// refusePickledSplit fails even beside CSV files, since OGB would ignore those.
func refusePickledSplit(dir folder) error {
	const name = "split_dict.pt"
	if !dir.has(name) {
		return nil
	}
	return fmt.Errorf("%s: this split is a PyTorch pickle, which is not supported; replace it with train.csv, valid.csv and test.csv, or use a random split",
		dir.sub(name).path())
}
