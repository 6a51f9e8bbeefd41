package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// readSplit reads the chosen folder under root's split folder. It returns nil
// if there is none and none was asked for.
func readSplit(root folder, opts Options, graphs count) (*Split, error) {
	if opts.NoSplit {
		return nil, nil
	}
	name, err := chooseSplit(root, opts.Split)
	if name == "" && opts.OptionalSplit {
		name, err = chooseSplit(root, "")
	}
	dir := root.sub("split").sub(name)
	if name != "" {
		err = refusePickledSplit(dir)
	}
	if err != nil && !opts.OptionalSplit {
		return nil, err
	}
	if name == "" || err != nil {
		return nil, nil
	}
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

// chooseSplit returns the name of a folder under root's split folder, or "".
func chooseSplit(root folder, wanted string) (string, error) {
	if !root.has("split") {
		return "", requireNoSplit(root, wanted)
	}
	dir := root.sub("split")
	names, _, err := dir.list()
	switch {
	case err != nil:
		return "", err
	case len(names) == 0 && dir.file("train.csv").exists:
		return "", fmt.Errorf("%s: split files belong in a folder of their own, such as split/scaffold", dir.path())
	case len(names) == 0:
		if err := refusePickledSplit(dir); err != nil {
			return "", err
		}
		return "", requireNoSplit(root, wanted)
	case slices.Contains(names, wanted):
		return wanted, nil
	case wanted != "":
		return "", fmt.Errorf("%s: no split is named %q; there is: %s", dir.path(), wanted, strings.Join(names, ", "))
	case len(names) > 1:
		return "", fmt.Errorf("%s: there are several splits; choose one of: %s", dir.path(), strings.Join(names, ", "))
	}
	return names[0], nil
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
