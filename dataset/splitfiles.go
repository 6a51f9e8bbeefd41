package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// readSplits lists the folders under root's split folder, and reads the chosen
// one. The split is nil if there is none and none was asked for.
func readSplits(root folder, opts Options, examples count) (split *Split, names []string, err error) {
	if root.has("split") {
		names, _, err = root.sub("split").list()
	}
	if opts.NoSplit {
		return nil, names, nil
	}
	name := opts.Split
	if opts.OptionalSplit && !slices.Contains(names, name) {
		name = ""
	}
	if err == nil {
		name, err = chooseSplit(root, names, name)
	}
	if err != nil && opts.OptionalSplit {
		return nil, names, nil
	}
	if err == nil && name != "" {
		split, err = readSplit(root.sub("split").sub(name), name, examples)
	}
	return split, names, err
}

func readSplit(dir folder, name string, examples count) (*Split, error) {
	split, example := &Split{Name: name}, strings.TrimSuffix(examples.of, "s")
	files := []file{dir.file("train.csv"), dir.file("valid.csv"), dir.file("test.csv")}
	listedIn := make([]uint8, examples.n) // an index of files plus one, or 0
	for part, list := range split.parts() {
		err := files[part].scanRows(1, anyCount, func(s *rowScanner, row []float64) error {
			if !isWhole(row[0], 0, examples.n-1) {
				return s.errorf("there is no %s %s: %v, numbered from 0", example, formatNumber(row[0]), examples)
			}
			i := int32(row[0])
			if listedIn[i] != 0 {
				return s.errorf("%s %d is already listed in %s", example, i, files[listedIn[i]-1].name)
			}
			listedIn[i] = uint8(part + 1)
			*list = append(*list, i)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(split.Train) == 0 {
		return nil, listsNo(files[0].path(), examples.of)
	}
	return split, nil
}

func (s *Split) parts() [3]*[]int32 { return [3]*[]int32{&s.Train, &s.Valid, &s.Test} }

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
		return "", noSuchSplit(dir.path(), wanted, names)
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
