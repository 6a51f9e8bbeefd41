package sketch

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/npy"
)

// Colours holds a row for each depth from 0, with each node's colour, graph after graph.
// A depth's colours count up from 0 in the order of their first nodes.
type Colours [][]int32

// ColoursOf colours all of a set's graphs together, so that a colour means the same in each.
func ColoursOf(ctx context.Context, set *graph.Set, depth int) (colours Colours, err error) {
	graphs := set.All()
	if err := cmp.Or(checkDepth(depth), checkEdges(set, graphs)); err != nil {
		return nil, err
	}
	for _, colouring := range (&fold.Colourer{Set: set}).Depths(graphs, depth) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		colours = append(colours, slices.Clone(colouring.Of))
	}
	return colours, nil
}

// WriteNPY writes an int32 array of depths × nodes, in NumPy's format.
func (c Colours) WriteNPY(w io.Writer) error {
	_, err := io.WriteString(w, npy.Header("<i4", len(c), len(c[0])))
	for i := 0; i < len(c) && err == nil; i++ {
		err = binary.Write(w, binary.LittleEndian, c[i])
	}
	return err
}

// maxEdges is the most that a batch can number, with room for its padding.
const maxEdges = math.MaxInt32 - 8

func checkEdges(set *graph.Set, graphs []int32) error {
	var edges int64
	for _, g := range graphs {
		edges += int64(set.Edges(int(g)))
	}
	if edges > maxEdges {
		return fmt.Errorf("%d directed edges are too many to colour together; the limit is %d", edges, maxEdges)
	}
	return nil
}
