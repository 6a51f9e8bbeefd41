package nodes

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/rankstest"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

func TestRanksShareASweep(t *testing.T) {
	for _, kind := range nodetest.KindsAndVariants {
		data := nodetest.Communities(1, 130, 70, true) // the last run has fewer nodes than there are ranks
		m := unsettled(data, nodetest.Settings(kind)).Model
		want := referenceOutputs(m, data)
		for _, got := range rankstest.Run(3, func(group *ranks.Group) []float32 {
			g := nodetest.Must(Bind(m, data))
			g.Ranks = group
			return g.Whole().Outputs(network(t, m), g.Whole().Nodes)
		}) {
			nodetest.Near(t, kind, got, want, 1e-5)
		}
	}
}

func TestASweepOfAPartIsOneBatchAtEachPrecision(t *testing.T) {
	g := unsettled(nodetest.Communities(1, 300, 70, false), nodetest.Settings("sage"))
	for precision, share := range map[model.Precision]float64{model.F32: 1e-5, model.BF16: 0.03} {
		err := WithNetwork(g.Model, model.RunOptions{Precision: precision}, func(_ backend.Backend, n *nn.Network) error {
			part := g.ForValidation()
			places := part.appendPlaces(nil, g.Split.Valid)
			nodetest.Near(t, precision.String(), n.Sweep(part.Sweep(), places), part.Outputs(n, g.Split.Valid), share)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestPinnedFeaturesChangeNothing(t *testing.T) {
	g := unsettled(nodetest.Communities(1, 300, 5, false), nodetest.Settings("sage"))
	n, part := network(t, g.Model), g.ForTraining()
	var outputs [][]float32
	for _, p := range []*Part{part, part.Pinned(n.NewTable(part.Nodes, g.Features))} {
		b := n.NewBatch()
		p.Builder(n, []int{3}, true)(b, nn.Order{Graphs: g.Split.Train[20:40], Seed: 1})
		outputs = append(outputs, Outputs(n, b))
	}
	nodetest.Near(t, "outputs", outputs[1], outputs[0], 0)
}

// written returns folders that hold the data in OGB's layout, which has no weights or ids, and as tables.
func written(t *testing.T, data *dataset.Nodes) []string {
	files := map[string]string{
		"ogb/raw/num-node-list.csv": fmt.Sprintln(data.Count), "ogb/raw/num-edge-list.csv": fmt.Sprintln(len(data.Edges.From)),
		"tables/nodes.csv": "id,a,b,label\n", "tables/edges.csv": "source,target,weight\n",
	}
	for v, label := range data.Labels.Values {
		row := fmt.Sprint(data.Features[2*v], ",", data.Features[2*v+1])
		files["ogb/raw/node-feat.csv"] += row + "\n"
		files["ogb/raw/node-label.csv"] += fmt.Sprintln(label)
		files["ogb/split/fifths/"+[]string{"train", "valid", "train", "test", "train"}[v%5]+".csv"] += fmt.Sprintln(v)
		files["tables/nodes.csv"] += fmt.Sprintf("%s,%s,%s\n", data.IDs[v], row, data.Labels.Classes[int(label)])
	}
	for i, from := range data.Edges.From {
		files["ogb/raw/edge.csv"] += fmt.Sprintf("%d,%d\n", from, data.Edges.To[i])
		files["tables/edges.csv"] += fmt.Sprintf("n%d,n%d,%g\n", from, data.Edges.To[i], data.Edges.Weight[i])
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return []string{filepath.Join(dir, "ogb"), filepath.Join(dir, "tables")}
}

func TestTheCacheChangesNothing(t *testing.T) {
	for _, dir := range written(t, nodetest.Communities(1, 200, 2, true)) {
		entries, folder := testenv.CacheAll(t), os.Getenv(cache.FolderVariable)
		// Each of these must get results of its own from the one cache.
		for i, change := range []func(*dataset.Nodes, *model.Settings){
			func(*dataset.Nodes, *model.Settings) {},
			func(_ *dataset.Nodes, s *model.Settings) { s.Directed = true },
			func(_ *dataset.Nodes, s *model.Settings) { s.Split, s.Seed = model.RandomSplit, 5 },
			func(d *dataset.Nodes, _ *model.Settings) { d.Edges.From = slices.Repeat([]int32{3}, len(d.Edges.To)) },
			func(d *dataset.Nodes, _ *model.Settings) { d.IDs = strings.Fields(strings.Repeat("x ", d.Count)) },
		} {
			var runs []any
			for _, where := range []string{"off", folder, folder} {
				t.Setenv(cache.FolderVariable, where)
				data, s := nodetest.Must(dataset.ReadNodes(t.Context(), dir, dataset.NodeOptions{})), nodetest.Settings("gcn")
				change(data, &s)
				g := nodetest.Must(Untrained(data, s))
				runs = append(runs, []any{data, g.Model, g.Edges, g.ForTraining().Edges, g.ForValidation().Outputs(network(t, g.Model), g.Split.Valid)})
			}
			if !reflect.DeepEqual(runs[0], runs[1]) || !reflect.DeepEqual(runs[0], runs[2]) {
				t.Errorf("%s, change %d: the runs without the cache, filling it and reading it differ", filepath.Base(dir), i)
			}
		}
		if entries() < 4 {
			t.Errorf("the cache holds only %d entries", entries())
		}
	}
}
