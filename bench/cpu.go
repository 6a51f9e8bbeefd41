//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

type cpuCommand struct {
	rivals
	Batch  int  `default:"512"`
	BF16   bool `name:"bf16" help:"Both sides compute in bfloat16."`
	AVX2   bool `name:"avx2" help:"Both sides are held to AVX2."`
	Rounds int  `default:"2" help:"Each side runs this many times, in turn, and its fastest run counts."`
}

func (o *cpuCommand) Run() error {
	if o.AVX2 {
		if err := holdToAVX2(); err != nil {
			return err
		}
	}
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
	nodes, _ := data.Graphs.Size(data.Split.Train)
	nodesPerGraph := float64(nodes) / float64(len(data.Split.Train))
	// A row meets two products of 2·width² multiply-adds, in three passes.
	trainingRate := r.train.GraphsPerSecond * nodesPerGraph * r.train.RowsRatio * float64(o.Layers*24*o.Width*o.Width)
	epoch := float64(len(data.Split.Train)) / r.train.GraphsPerSecond

	table := newTable()
	line := table.line
	faster := func(what string, ours, theirs float64) {
		line("%s\t%.0f\t%.0f\t%.2fx", what, ours, theirs, ours/theirs)
	}
	smaller := func(what string, ours, theirs float64) {
		line("%s\t%.0f\t%.0f\t1/%.1f", what, ours, theirs, theirs/ours)
	}
	share := func(what string, rate float64) {
		line("%s\t%.0f GFLOP/s\t%.0f%% of the peak", what, rate/1e9, 100*rate/peak)
	}
	line("GIN %d x %d, batches of %d, %s, %d threads, %s\n", o.Layers, o.Width, o.Batch, map[bool]string{false: "float32", true: "bfloat16"}[o.BF16], runtime.GOMAXPROCS(0), kernels)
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
	if o.BF16 {
		return table.Flush()
	}
	share("FMA peak", peak)
	share("large products, forward", forward)
	share("large products, backward", backward)
	share("whole training step", trainingRate)
	return table.Flush()
}

type results struct{ train, oneThread, predict, peerTrain, peerPredict measured }

func (o *cpuCommand) runPrograms() (r results, err error) {
	dir, err := o.prepare()
	if err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program, model := o.Program, filepath.Join(dir, "model.safetensors")
	shape := o.shape(o.Batch)
	train := slices.Concat([]string{program, "train", o.Data, "--preset", "ogb", "--json", "-o", model}, shape)
	predict := []string{program, "predict", model, o.Data, "--json", "-o", filepath.Join(dir, "out.csv")}
	if o.BF16 {
		train, predict, shape = append(train, "--precision", "bf16"), append(predict, "--precision", "bf16"), append(shape, "--bf16")
	}
	peer := func(job string) []string {
		// Always about 6,000 graphs, which is the script's own default.
		return slices.Concat([]string{o.Python, o.Peer, job, o.Data, "--batches", fmt.Sprint(max(6144/o.Batch, 2))}, shape)
	}
	for round := range o.Rounds {
		for _, job := range []struct {
			name    string
			best    *measured
			command []string
		}{
			{"PyG training", &r.peerTrain, peer("train")},
			{"graphfold training", &r.train, slices.Concat(train, []string{"--epochs", "2"})},
			{"graphfold training on one thread", &r.oneThread, slices.Concat(train, []string{"--epochs", "1", "--threads", "1"})},
			{"PyG prediction", &r.peerPredict, peer("predict")},
			{"graphfold prediction", &r.predict, predict},
		} {
			m, err := measure(job.command)
			if err != nil {
				return r, err
			}
			log.Printf("round %d: %s: %.0f graphs/s, %.0f MB", round+1, job.name, m.GraphsPerSecond, m.peakMB)
			if m.GraphsPerSecond > job.best.GraphsPerSecond {
				*job.best = m
			}
		}
	}
	return r, nil
}
