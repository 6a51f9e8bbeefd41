package dataset

import (
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

func TestPublishedNodeCounts(t *testing.T) {
	// Nodes, listed edges, features and classes.
	for name, want := range map[string][4]int{
		"cora":             {2708, 5278, 1433, 7},
		"facebook":         {22470, 170823, 128, 4},
		"coauthor-cs":      {18333, 81894, 128, 15},
		"amazon-computers": {13752, 245861, 767, 10},
		"arxiv-tape":       {169343, 1157799, 40, 40},
	} {
		path := testenv.Data(t, "nodes/"+name)
		n, err := ReadNodes(path, NodeOptions{})
		check(t, err)
		equal(t, name, [4]int{n.Count, len(n.Edges.From), n.Width, len(n.Labels.Classes)}, want)
		equal(t, "holds nodes", HoldsNodes(path), true)
		checkPartition(t, RandomNodeSplit(n.Labels, 1), n.Count)
	}
	equal(t, "molecules hold nodes", HoldsNodes(testenv.Data(t, "graphs/ogbg_molbace")), false)
}
