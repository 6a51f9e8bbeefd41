package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// givenSplit names a split that its files give no name.
const givenSplit = "given"

func givenIf(exists bool) []string {
	if exists {
		return []string{givenSplit}
	}
	return nil
}

// partNames lists the spellings of each part of a split.
var partNames = [3][]string{
	{"train", "training", "tr"},
	{"valid", "val", "validation", "dev", "va"},
	{"test", "testing", "te"},
}

// partNamed returns a place in partNames, or -1.
func partNamed(name string) int {
	return slices.IndexFunc(partNames[:], func(names []string) bool { return slices.Contains(names, strings.ToLower(name)) })
}

// partition holds each node's place in partNames plus one, or 0 if it is in no part.
type partition []uint8

func (p partition) put(node, part int) error {
	if p[node] != 0 {
		return fmt.Errorf("is in %s, and again in %s", partNames[p[node]-1][0], partNames[part][0])
	}
	p[node] = uint8(part + 1)
	return nil
}

// pickSplit records the names of the splits, and returns the place of the one to read: by
// default the first, and -1 for none or an error.
func (n *Nodes) pickSplit(names []string, opts NodeOptions) (int, error) {
	n.SplitNames = names
	chosen := slices.Index(names, opts.Split)
	switch {
	case opts.NoSplit:
		return -1, nil
	case chosen >= 0:
		return chosen, nil
	case opts.Split != "" && !opts.OptionalSplit && names == nil:
		return -1, fmt.Errorf("%s: no split is named %q; the data has none", n.Path, opts.Split)
	case opts.Split != "" && !opts.OptionalSplit:
		return -1, noSuchSplit(n.Path, opts.Split, names)
	case len(names) > 1:
		n.notef("of the %d splits, %q is read; --split picks another", len(names), names[0])
	}
	return min(0, len(names)-1), nil
}

func (n *Nodes) setSplit(path, name string, parts partition, opts NodeOptions) error {
	n.Split = &Split{Name: name}
	lists := n.Split.parts()
	for v, part := range parts {
		if part != 0 {
			*lists[part-1] = append(*lists[part-1], int32(v))
		}
	}
	if len(n.Split.Train) == 0 && opts.Like == nil {
		return fmt.Errorf("%s: its split has no training nodes; mark some, or use --split random", path)
	}
	return nil
}
