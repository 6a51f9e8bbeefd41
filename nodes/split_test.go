package nodes

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
)

func TestSeenNodesAreNeverTested(t *testing.T) {
	// Of the first 50 nodes, 30 are trained on, 10 validate and 10 test. With the same seed, 20 more follow them.
	for name, c := range map[string]struct {
		noIDs  bool
		change func(grown *dataset.Nodes)
		want   string
	}{
		"no split":        {false, func(d *dataset.Nodes) { d.Split = nil }, "recorded [30 10 30]"},
		"new features":    {false, func(d *dataset.Nodes) { d.Split = nil; slices.Reverse(d.Features) }, "recorded [30 10 30]"},
		"the same split":  {false, func(*dataset.Nodes) {}, "fifths [42 14 14]"},
		"swapped parts":   {false, func(d *dataset.Nodes) { d.Split.Train, d.Split.Test = d.Split.Test, d.Split.Train }, "fifths [44 14 12]"},
		"rows":            {true, func(d *dataset.Nodes) { d.Split = nil }, "recorded [30 10 30]"},
		"another graph's": {true, func(d *dataset.Nodes) { d.Split = nil; slices.Reverse(d.Features) }, " [70]"},
	} {
		first, grown := nodetest.Communities(1, 50, 3, false), nodetest.Communities(1, 70, 3, false)
		if c.change(grown); c.noIDs {
			first.IDs, grown.IDs = nil, nil
		}
		path := filepath.Join(t.TempDir(), "m")
		if err := unsettled(first, nodetest.Settings("gcn")).Model.Save(path); err != nil {
			t.Fatal(err)
		}
		e := nodetest.Must(nodetest.Must(Bind(nodetest.Must(model.Load(path)), grown)).Evaluate("", model.RunOptions{}))
		var sizes []int
		for _, part := range e.Parts {
			sizes = append(sizes, part.Graphs)
		}
		if got := fmt.Sprint(e.Split, " ", sizes); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
