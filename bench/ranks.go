//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

type ranksCommand struct {
	Data string `arg:"" help:"ogbg_molhiv, or another dataset of graphs."`
	ourProgram
	Launchers []string `default:"mpirun.openmpi,mpirun.mpich" help:"Each may have arguments of its own."`
	Preset    string   `default:"ogb"`
	Width     int      `default:"256"`
	Batch     int      `default:"512" help:"Of the runs on one rank and two."`
	Batches   []int    `default:"512,4096" help:"Of the cost model."`
}

func (c *ranksCommand) Run(dir scratch) error {
	if err := c.prepare(dir); err != nil {
		return err
	}
	if err := c.compare(dir.path("model")); err != nil {
		return err
	}
	return c.extrapolate()
}

// compare trains an epoch on one rank, and on two under each launcher.
func (c *ranksCommand) compare(modelPath string) error {
	command := append([]string{c.Program, "train", c.Data, "-o", modelPath},
		strings.Fields(fmt.Sprintf("--preset %s --width %d --batch %d --epochs 1 --threads 1 --json", c.Preset, c.Width, c.Batch))...)
	alone, err := measure(command)
	if err != nil {
		return err
	}
	t := newTable()
	t.line("one thread a rank\tgraphs/s\trows left\tof one rank")
	t.line("one rank\t%.0f\t%.0f%%", alone.GraphsPerSecond, 100*alone.RowsRatio)
	for _, launcher := range c.Launchers {
		m, err := measure(append(strings.Fields(launcher+" -n 2"), command...))
		if err != nil {
			return err
		}
		t.line("two, %s\t%.0f\t%.0f%%\t%.2fx", launcher, m.GraphsPerSecond, 100*m.RowsRatio, m.GraphsPerSecond/alone.GraphsPerSecond)
	}
	return t.Flush()
}

// tally is a link to nowhere, which counts what a rank would send.
type tally struct {
	ranks.Link
	waits, gradientBytes int
}

func (t *tally) Sum([]float64)             { t.waits++ }
func (t *tally) StartSum(values []float32) { t.gradientBytes += 4 * len(values) }
func (t *tally) FinishSums()               {}
func (t *tally) Broadcast(int, []byte)     {}

// stepCost is what one rank does in a step.
type stepCost struct{ seconds, waits, gradientBytes float64 }

// network is assumed, not measured.
type network struct {
	name                    string
	latency, bytesPerSecond float64
}

var networks = []network{{"2 µs, 100 Gbit/s", 2e-6, 12.5e9}, {"30 µs, 10 Gbit/s", 30e-6, 1.25e9}}

// seconds has the small sums double their reach at each hop and the gradients go round a ring, with no overlap.
func (n network) seconds(cost stepCost, size float64) float64 {
	return cost.seconds + cost.waits*math.Log2(size)*n.latency + 2*(size-1)*(n.latency+cost.gradientBytes/size/n.bytesPerSecond)
}

func (c *ranksCommand) extrapolate() error {
	runtime.GOMAXPROCS(1)
	data, err := dataset.Read(context.Background(), c.Data, dataset.Options{})
	if err != nil {
		return err
	}
	t, costs := newTable(), map[int]stepCost{}
	t.line("\nbatch\tranks\tms computing\tsmall sums\tMB of gradients\tgraphs/s by the model: %s\t%s", networks[0].name, networks[1].name)
	for _, batch := range c.Batches {
		for _, size := range []int{2, 8, 16, 32, 64, 128, 256} {
			share := max(batch/size, 1)
			if _, known := costs[share]; !known {
				if costs[share], err = c.timeSteps(data, share); err != nil {
					return err
				}
			}
			cost := costs[share]
			rate := func(n network) float64 { return float64(batch) / n.seconds(cost, float64(size)) }
			t.line("%d\t%d\t%.1f\t%.0f\t%.1f\t%.0f\t%.0f", batch, size, 1000*cost.seconds, cost.waits, cost.gradientBytes/1e6, rate(networks[0]), rate(networks[1]))
		}
	}
	return t.Flush()
}

// timeSteps trains on batches of so many graphs for a moment.
func (c *ranksCommand) timeSteps(data *dataset.Dataset, graphs int) (cost stepCost, err error) {
	s, err := model.Preset(c.Preset)
	if err != nil {
		return cost, err
	}
	s.Width, s.Batch = c.Width, graphs
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	sent, steps := new(tally), 0.0
	var start time.Time
	_, err = train.Run(ctx, data, s, train.Options{Ranks: ranks.New(sent, 0, 1, ""), OnStep: func(_, done, total int) {
		if start.IsZero() { // the first step takes its memory
			*sent, start = tally{}, time.Now()
		} else if steps++; steps >= 3 && time.Since(start) > time.Second || done == total {
			cost = stepCost{time.Since(start).Seconds() / steps, float64(sent.waits) / steps, float64(sent.gradientBytes) / steps}
			stop()
		}
	}})
	if errors.Is(err, context.Canceled) {
		return cost, nil
	}
	return cost, cmp.Or(err, errors.New("the data is too small to time steps on"))
}
