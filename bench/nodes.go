//go:build linux

package main

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/cuda"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/kmeans"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

type nodesCommand struct {
	Data string `arg:"" type:"existingdir" help:"One large graph in OGB's layout."`
	Peer string `arg:"" optional:"" type:"existingfile" help:"The script that times PyTorch Geometric, pyg_nodes.py. Without it, only graphfold is timed."`
	programs
	Device string `default:"cpu" help:"graphfold's; the peers run on the CPU."`
	Epochs int    `default:"20"`
}

// nodeTimes is what pyg_nodes.py prints, and scikit-learn's figures.
type nodeTimes struct {
	Epoch      float64 `json:"train_epoch_seconds"`
	WholeGraph float64 `json:"whole_graph_seconds"`
	OneNode    float64 `json:"one_node_median_seconds"`
	PeakMB     float64 `json:"peak_rss_mb"`
	KMeans     float64 `json:"seconds"`
	Objective  float64 `json:"objective"`
	fromFiles  float64
	clusters   int
}

func (c *nodesCommand) compare(dir scratch) (ours, peer nodeTimes, err error) {
	path, rows := dir.path("model"), dir.path("rows")
	trained, err := measure([]string{c.Program, "train", c.Data, "--model", "gcn", "--epochs", strconv.Itoa(c.Epochs), "--device", c.Device, "--json", "-o", path})
	if err != nil {
		return ours, peer, err
	}
	predicted, err := measure([]string{c.Program, "predict", path, c.Data, "--device", c.Device, "--json", "-o", dir.path("scores.csv")})
	if err != nil {
		return ours, peer, err
	}
	m, err := model.Load(path)
	if err != nil {
		return ours, peer, err
	}
	g, err := bindNodes(m, c.Data)
	if err != nil {
		return ours, peer, err
	}
	ours = nodeTimes{fromFiles: predicted.seconds, Epoch: float64(len(g.Split.Train)) / trained.NodesPerSecond, PeakMB: max(trained.peakMB, predicted.peakMB)}
	if err := c.timeInProcess(&ours, g, rows); err != nil || c.Peer == "" {
		return ours, peer, err
	}
	if _, err := readOutput(&peer, c.Python, c.Peer, c.Data); err != nil {
		return ours, peer, err
	}
	_, err = readOutput(&peer, c.Python, dir.path("sklearn_kmeans.py"), rows, strconv.Itoa(ours.clusters))
	return ours, peer, err
}

func (c *nodesCommand) Run(dir scratch) error {
	if err := c.prepare(dir); err != nil {
		return err
	}
	ours, peer, err := c.compare(dir)
	if err != nil {
		return err
	}
	table := newTable()
	table.line("GCN 3 x 256 on %s\tgraphfold\tpeer\tratio", filepath.Base(c.Data))
	row := func(label string, ours, peer float64) {
		table.line("%s\t%.4g\t%.4g\t%.3f", label, ours, peer, peer/ours)
	}
	row("training epoch, s", ours.Epoch, peer.Epoch)
	row("whole graph, s", ours.WholeGraph, peer.WholeGraph)
	row("the same from files to a CSV file, s", ours.fromFiles, peer.WholeGraph)
	row("peak RSS, MB", ours.PeakMB, peer.PeakMB)
	row("one new node, ms", 1e3*ours.OneNode, 1e3*peer.OneNode)
	row("k-means into "+strconv.Itoa(ours.clusters)+", s", ours.KMeans, peer.KMeans)
	row("its objective", ours.Objective, peer.Objective)
	return table.Flush()
}

// timeInProcess times what the peer does with its data in memory, and leaves k-means's rows at a path.
func (c *nodesCommand) timeInProcess(t *nodeTimes, g *nodes.Graph, rowsPath string) error {
	device, err := cuda.Named(c.Device)
	if err != nil {
		return err
	}
	opts := model.RunOptions{Device: device}
	err = nodes.WithNetwork(g.Model, opts, func(device backend.Backend, n *nn.Network) error {
		whole := g.Whole().Batch(n, graph.Numbers(g.Data.Count), false)
		n.Pin(whole)
		t.WholeGraph = slices.Min(times(3, func() { nodes.Outputs(n, whole) }))
		part, space := g.ForTraining(), dense.NewSpace(device)
		var inputs []dense.Matrix
		pass, weights := part.Sweep(), make([]float32, len(part.Nodes))
		pass.OnLayer = func(_ int, rows dense.Matrix) { inputs = append(inputs, space.Compute(rows)) }
		n.Sweep(pass, nil)
		x := space.Compute(dense.Join(inputs))
		part.Batch(n, part.Nodes, false).Plan.Levels[0].In.AddColumns(weights)
		t.clusters = len(part.Nodes) / 100
		var found kmeans.Clusters
		t.KMeans = seconds(func() { found = kmeans.Fit(context.Background(), space, x, weights, t.clusters, 0) })
		cells := space.Read(x)
		for i, j := range found.Of {
			for d, centre := range found.Centres[int(j)*x.Cols:][:x.Cols] {
				t.Objective += float64(weights[i] * (cells[i*x.Cols+d] - centre) * (cells[i*x.Cols+d] - centre))
			}
		}
		return tensorfile.Write(rowsPath, tensorfile.File{Tensors: map[string]tensorfile.Tensor{
			"rows": {Shape: []int{x.Rows, x.Cols}, Data: cells}, "weights": {Shape: []int{x.Rows}, Data: weights},
		}})
	})
	if err != nil {
		return err
	}
	t.OneNode, err = timeOneNode(g, opts)
	return err
}

// timeOneNode returns the median time of a test node's answer from the default bundle, ids to outputs.
// The node has all its edges in the whole graph, as the peer's has.
func timeOneNode(g *nodes.Graph, opts model.RunOptions) (float64, error) {
	ctx := context.Background()
	c, err := compress.New(g.Model, g.Data, "", opts)
	if err != nil {
		return 0, err
	}
	defer c.Close()
	bundle, err := c.Compress(ctx, compress.Options{})
	if err != nil {
		return 0, err
	}
	server, err := bundle.Open(opts)
	if err != nil {
		return 0, err
	}
	defer server.Close()
	var took []float64
	for run := range slices.Chunk(g.Split.Test, len(g.Split.Test)/2000+1) {
		one := arrivals(g, run[:1])
		if took = append(took, seconds(func() { _, _, err = server.Outputs(ctx, one, compress.Asking{}) })); err != nil {
			return 0, err
		}
	}
	return median(took), nil
}
