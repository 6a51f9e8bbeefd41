//go:build linux

package main

import (
	"fmt"
	"log"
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

// AfterApply is called by kong, before there is a scratch folder that a new start would leave behind.
func (c *cpuCommand) AfterApply() error {
	if c.AVX2 {
		return holdToAVX2()
	}
	return nil
}

func (c *cpuCommand) Run(dir scratch) error {
	// The programs run first: Linux counts a parent's memory in its child's peak.
	r, err := c.runPrograms(dir)
	if err != nil {
		return err
	}
	log.Print("measuring the processor's peak, the products and the colouring")
	peak, kernels := fmaPeak()
	forward, backward := productRates(c.Width)
	colouring, data, err := colouringSeconds(c.Data, c.Layers)
	if err != nil {
		return err
	}
	nodes, _ := data.Graphs.Size(data.Split.Train)
	nodesPerGraph := float64(nodes) / float64(len(data.Split.Train))
	// A row meets two products of 2·width² multiply-adds, in three passes.
	trainingRate := r.train.GraphsPerSecond * nodesPerGraph * r.train.RowsRatio * float64(c.Layers*24*c.Width*c.Width)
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
	line("GIN %d x %d, batches of %d, %s, %d threads, %s\n", c.Layers, c.Width, c.Batch, map[bool]string{false: "float32", true: "bfloat16"}[c.BF16], runtime.GOMAXPROCS(0), kernels)
	line("\tgraphfold\tPyG\tratio")
	faster("training, graphs/s", r.train.GraphsPerSecond, r.peerTrain.GraphsPerSecond)
	faster("prediction, graphs/s", r.predict.GraphsPerSecond, r.peerPredict.GraphsPerSecond)
	faster("  from files to file", float64(data.Graphs.Len())/r.predict.seconds, r.peerPredict.GraphsPerSecond)
	smaller("kept for backward, MB", r.train.ActivationBytes/1e6, r.peerTrain.SavedMB)
	smaller("peak RSS in training, MB", r.train.peakMB, r.peerTrain.peakMB)
	smaller("peak RSS in prediction, MB", r.predict.peakMB, r.peerPredict.peakMB)
	line("\nrows\t%.3f of unfolded in training\t%.3f in prediction", r.train.RowsRatio, r.predict.RowsRatio)
	line("one thread\t%.0f graphs/s\tall are %.2fx that", r.oneThread.GraphsPerSecond, r.train.GraphsPerSecond/r.oneThread.GraphsPerSecond)
	line("colouring all graphs\t%.0f ms\t%.1f%% of an epoch", 1e3*colouring, 100*colouring/epoch)
	if c.BF16 {
		return table.Flush()
	}
	share("FMA peak", peak)
	share("large products, forward", forward)
	share("large products, backward", backward)
	share("whole training step", trainingRate)
	return table.Flush()
}

type cpuRuns struct{ train, oneThread, predict, peerTrain, peerPredict measured }

func (c *cpuCommand) runPrograms(dir scratch) (r cpuRuns, err error) {
	if err := c.prepare(dir); err != nil {
		return r, err
	}
	program, model := c.Program, dir.path("model.safetensors")
	shape := c.shape(c.Batch)
	train := slices.Concat([]string{program, "train", c.Data, "--preset", "ogb", "--json", "-o", model}, shape)
	predict := []string{program, "predict", model, c.Data, "--json", "-o", dir.path("out.csv")}
	if c.BF16 {
		train, predict, shape = append(train, "--precision", "bf16"), append(predict, "--precision", "bf16"), append(shape, "--bf16")
	}
	peer := func(job string) []string {
		// Always about 6,000 graphs, which is the script's own default.
		return slices.Concat([]string{c.Python, c.Peer, job, c.Data, "--batches", fmt.Sprint(max(6144/c.Batch, 2))}, shape)
	}
	for round := range c.Rounds {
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
