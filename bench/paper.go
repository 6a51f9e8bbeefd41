//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/graphfold/graphfold/cuda"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

type paperCommand struct {
	Data    string `arg:"" help:"A dataset of graphs."`
	Results string `arg:"" help:"A folder for each run's scores and checkpoint. Runs that it holds are not made again."`

	Preset      string      `default:"cos-molhiv"`
	Models      []string    `default:"gin,sage,gcn,gat"`
	Layers      []int       `default:"5,10"`
	Folds       []fold.Mode `default:"off,3,random:0.61"`
	Seeds       int         `default:"10"`
	Epochs      int         `help:"In place of the preset's."`
	VirtualNode bool        `default:"true" negatable:""`

	Device    string          `default:"cpu"`
	Precision model.Precision `default:"f32"`
	Parallel  int             `default:"1" help:"Runs at once. They share the cores and the GPU."`
	Limit     time.Duration   `help:"Start no run after so long, such as 10m."`
}

// plan lists the runs seed by seed, so that the table fills evenly.
func (c *paperCommand) plan() (runs []model.Settings, err error) {
	s, err := model.Preset(c.Preset)
	if err != nil {
		return nil, err
	}
	s.Epochs, s.Precision, s.VirtualNode = cmp.Or(c.Epochs, s.Epochs), c.Precision, s.VirtualNode && c.VirtualNode
	for s.Seed = 0; int(s.Seed) < c.Seeds; s.Seed++ {
		for _, s.Layers = range c.Layers {
			for _, s.Model = range c.Models {
				for _, s.Fold = range c.Folds {
					run := s
					if s.Preset == "cos-molhiv" && s.Layers == 10 {
						run.Dropout = 0.55 // as the paper's authors set it
					}
					runs, err = append(runs, run), cmp.Or(err, run.Validate())
				}
			}
		}
	}
	return runs, err
}

func (c *paperCommand) Run() error {
	start := time.Now()
	runs, err := c.plan()
	if err != nil {
		return err
	}
	device, err := cuda.Named(c.Device)
	if err != nil {
		return err
	}
	data, err := dataset.Read(context.Background(), c.Data, dataset.Options{})
	if err = cmp.Or(err, os.MkdirAll(c.Results, 0o777)); err != nil {
		return err
	}
	interrupted, release := signal.NotifyContext(context.Background(), os.Interrupt)
	defer release()
	ctx, stop := context.WithCancelCause(interrupted)
	defer stop(nil)

	var running sync.WaitGroup
	places := make(chan struct{}, max(c.Parallel, 1))
	opts := train.Options{Device: device, Threads: max(runtime.GOMAXPROCS(0)/cap(places), 1)}
	if device != nil {
		opts.Threads += 2 // a GPU's launching thread is often idle
	}
	for _, s := range runs {
		if places <- struct{}{}; ctx.Err() != nil || c.Limit > 0 && time.Since(start) > c.Limit {
			break
		}
		running.Go(func() {
			defer func() { <-places }()
			if err := c.finish(ctx, data, s, opts); err != nil {
				stop(err)
			}
		})
	}
	running.Wait()
	return errors.Join(printScores(c.Results), context.Cause(ctx))
}

// finish makes a run, or what is left of it.
func (c *paperCommand) finish(ctx context.Context, data *dataset.Dataset, s model.Settings, opts train.Options) error {
	entry := score{Row: rowOf(data, s), Seed: s.Seed}
	path := filepath.Join(c.Results, entry.fileName())
	if exists(path) {
		return nil
	}
	opts.Checkpoint = path + ".checkpoint"
	if from, err := model.LoadCheckpoint(opts.Checkpoint); err == nil {
		opts.From = &from
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	opts.OnStart = func(start train.Start) { entry.Device = start.Device }
	start := time.Now()
	r, err := train.Run(ctx, data, s, opts)
	if err != nil {
		return fmt.Errorf("%s: %w", entry.fileName(), err)
	}
	entry.Valid, entry.Test, entry.RowsRatio, entry.ActivationBytes = r.Valid, r.Test, r.RowsRatio, r.ActivationBytes
	entry.Metric, entry.History = r.Model.Task.Metric, r.Model.Training.History
	log.Printf("%s: valid %v, test %v, %.0f s", entry.fileName(), r.Valid, r.Test, time.Since(start).Seconds())
	if err := writeJSON(path, entry); err != nil {
		return err
	}
	return os.Remove(opts.Checkpoint)
}
