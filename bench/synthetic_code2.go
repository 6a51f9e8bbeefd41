//go:build linux

package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/dataset"
)

// code2 writes functions of a smaller dataset in its layout, each lengthened by the bodies of others.
func (c *syntheticCommand) code2() error {
	if len(c.From) != 1 {
		return errors.New("give --from DIR, a dataset of syntax trees to grow functions from")
	}
	from, err := dataset.Read(context.Background(), c.From[0], dataset.Options{Directed: true, NoSplit: true})
	if err != nil {
		return err
	} else if from.Labels.Kind != dataset.Subtokens {
		return fmt.Errorf("%s holds no syntax trees with names", from.Path)
	}
	const meanNodes, head = 125.2, 2 // a module and its function come before the body
	set, graphs, unattributed := from.Graphs, c.scaled(452_741), int32(slices.Index(from.Trees.Attributes, "__NONE__"))
	bodies := (meanNodes - head) / (float64(len(set.NodeKind))/float64(set.Len()) - head)
	return c.writeItems(graphs, 2000, func(to texts, g int, rng *rand.Rand) {
		var depths []int32
		var name []string
		for first := 0; first == 0 || rng.Float64() > 1/bodies; first = head {
			function := rng.IntN(set.Len())
			shift := int32(len(depths) - first)
			for v := first; v < set.Nodes(function); v++ {
				node, number, depth := set.NodeStart[function]+int64(v), int32(len(depths)), int32(0)
				if v > 0 {
					parent := set.Source[set.InStart[node]] // which is listed before the last token
					if parent >= head {
						parent += shift
					}
					depth = depths[parent] + 1
					writeInts(to.file("raw/edge"), parent, number)
				}
				codes, _ := set.NodeFeatures.Row(int(set.NodeKind[node]))
				depths = append(depths, depth)
				writeInts(to.file("raw/node-feat"), codes[:2]...)
				writeInts(to.file("raw/node_depth"), depth)
				writeInts(to.file("raw/node_dfs_order"), number)
				if codes[1] == unattributed {
					writeInts(to.file("raw/node_is_attributed"), 0)
				} else {
					writeInts(to.file("raw/node_is_attributed"), 1)
				}
			}
			if first == 0 { // one more word, of a long tail, fills the vocabulary
				name = append(slices.Clone(from.Labels.WordsOf(function)), fmt.Sprint("w", int(math.Pow(50_000, rng.Float64()))))
			}
		}
		writeInts(to.file("raw/num-node-list"), len(depths))
		writeInts(to.file("raw/num-edge-list"), len(depths)-1)
		fmt.Fprintln(to.file("raw/graph-label"), strings.Join(name, " "))
		writeSplit(to, "project", g, graphs, [3]int{407_976, 22_817, 21_948})
		if g == 0 {
			writeNames(to, "type", from.Trees.Types)
			writeNames(to, "attr", from.Trees.Attributes)
		}
	})
}

func writeNames(to texts, of string, names []string) {
	rows := [][]string{{of + " idx", of}}
	for number, name := range names {
		rows = append(rows, []string{strconv.Itoa(number), name})
	}
	_ = csv.NewWriter(to.file("mapping/" + of + "idx2" + of)).WriteAll(rows) // a buffer cannot fail
}
