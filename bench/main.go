//go:build linux

// Command bench runs graphfold and PyTorch Geometric one after the other on the
// same cores, and prints the ratios and graphfold's share of the processor's peak.
// See docs/performance.md.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"text/tabwriter"

	"github.com/alecthomas/kong"
)

type options struct {
	Data   string `arg:"" type:"existingdir" help:"ogbg_molhiv, or another molecule set in OGB's layout."`
	Peer   string `arg:"" type:"existingfile" help:"The script that times PyTorch Geometric, pyg_graphs.py."`
	Python string `env:"GRAPHFOLD_PYTHON" help:"A Python with PyTorch Geometric (default: the one that .ci/python-env installs)."`
	Width  int    `default:"256"`
	Layers int    `default:"5"`
	Batch  int    `default:"512"`
	Rounds int    `default:"2" help:"Each side runs this many times, in turn, and its fastest run counts."`
}

func main() {
	log.SetFlags(0)
	var o options
	kong.Parse(&o)
	if err := o.run(); err != nil {
		log.Fatal(err)
	}
}

func (o *options) run() error {
	// The programs run first: Linux counts a parent's memory in its child's peak.
	r, err := o.runPrograms()
	if err != nil {
		return err
	}
	log.Print("measuring the processor's peak, the products and the colouring")
	peak, kernels := fmaPeak()
	forward, backward := productRates(o.Width)
	colouring, data, err := colouringTime(o.Data, o.Layers)
	if err != nil {
		return err
	}
	nodesPerGraph := 0.0
	for _, g := range data.Split.Train {
		nodesPerGraph += float64(data.Graphs.Nodes(int(g))) / float64(len(data.Split.Train))
	}
	// A row meets two products of 2·width² multiply-adds, in three passes.
	trainingRate := r.train.GraphsPerSecond * nodesPerGraph * r.train.RowsRatio * float64(o.Layers*24*o.Width*o.Width)
	epoch := float64(len(data.Split.Train)) / r.train.GraphsPerSecond

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) } // Flush reports errors
	faster := func(what string, ours, theirs float64) {
		line("%s\t%.0f\t%.0f\t%.2fx", what, ours, theirs, ours/theirs)
	}
	smaller := func(what string, ours, theirs float64) {
		line("%s\t%.0f\t%.0f\t1/%.1f", what, ours, theirs, theirs/ours)
	}
	share := func(what string, rate float64) {
		line("%s\t%.0f GFLOP/s\t%.0f%% of the peak", what, rate/1e9, 100*rate/peak)
	}
	line("GIN %d x %d, batches of %d, float32, %d threads, %s\n", o.Layers, o.Width, o.Batch, runtime.GOMAXPROCS(0), kernels)
	line("\tgraphfold\tPyG\tratio")
	faster("training, graphs/s", r.train.GraphsPerSecond, r.peerTrain.GraphsPerSecond)
	faster("prediction, graphs/s", r.predict.GraphsPerSecond, r.peerPredict.GraphsPerSecond)
	faster("  from files to file", float64(data.Graphs.Len())/r.predict.seconds, r.peerPredict.GraphsPerSecond)
	smaller("kept for backward, MB", r.train.ActivationBytes/1e6, r.peerTrain.SavedMB)
	smaller("peak RSS in training, MB", r.train.peakMB, r.peerTrain.peakMB)
	smaller("peak RSS in prediction, MB", r.predict.peakMB, r.peerPredict.peakMB)
	line("\nrows\t%.3f of unfolded in training\t%.3f in prediction", r.train.RowsRatio, r.predict.RowsRatio)
	line("one thread\t%.0f graphs/s\tall are %.2fx that", r.oneThread.GraphsPerSecond, r.train.GraphsPerSecond/r.oneThread.GraphsPerSecond)
	line("colouring all graphs\t%.0f ms\t%.1f%% of an epoch", 1e3*colouring.Seconds(), 100*colouring.Seconds()/epoch)
	share("FMA peak", peak)
	share("large products, forward", forward)
	share("large products, backward", backward)
	share("whole training step", trainingRate)
	return table.Flush()
}
