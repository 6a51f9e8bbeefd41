//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
)

type gpuCommand struct {
	rivals
	Batches []int `default:"512,4096"`
	Epochs  int   `default:"30" help:"graphfold's median epoch counts."`
}

var precisions = []model.Precision{model.F32, model.TF32, model.BF16}

func (c *gpuCommand) Run(dir scratch) error {
	data, err := dataset.Read(context.Background(), c.Data, dataset.Options{})
	if err != nil {
		return err
	} else if data.Split == nil || len(data.Split.Train) < slices.Max(c.Batches) {
		return fmt.Errorf("%s has no split with a full batch of training graphs", c.Data)
	}
	card, err := askCard("name,driver_version")
	if err != nil {
		return err
	}
	if err := c.prepare(dir); err != nil {
		return err
	}
	graphs := len(data.Split.Train)
	peers, failed := c.runPeers(graphs, dir)

	table := newTable()
	table.line("GIN %d x %d on %s. PyG's figures are each the best of its modes at that precision or a finer one.\n", c.Layers, c.Width, card)
	table.line("batch\tprecision\tgraphs/s\tPyG\tratio\twith validation\tpeak MB\tPyG\tratio\tprocess MB\tPyG")
	for _, batch := range c.Batches {
		for _, precision := range precisions {
			ours, err := c.runOurs(graphs, batch, precision, dir)
			if err != nil {
				return err
			}
			modes := slices.DeleteFunc(slices.Clone(peers), func(p *peerRun) bool { return p.batch != batch || p.precision > precision })
			if len(modes) == 0 {
				return failed
			}
			least := func(figure func(*peerRun) float64) float64 {
				return figure(slices.MinFunc(modes, func(a, b *peerRun) int { return cmp.Compare(figure(a), figure(b)) }))
			}
			speed, memory := -least(func(p *peerRun) float64 { return -p.GraphsPerSecond }), least(func(p *peerRun) float64 { return p.PeakGPUMB })
			table.line("%d\t%v\t%.0f\t%.0f\t%.2fx\t%.0f\t%.0f\t%.0f\t1/%.2f\t%.0f\t%.0f", batch, precision,
				ours.steps, speed, ours.steps/speed, ours.wholeEpochs, ours.PeakBytes/1e6, memory, memory/(ours.PeakBytes/1e6),
				ours.processMB, least(func(p *peerRun) float64 { return p.processMB }))
		}
	}
	return errors.Join(table.Flush(), failed)
}

// runPeers returns the modes that ran, and why any did not.
func (c *gpuCommand) runPeers(graphs int, dir scratch) (peers []*peerRun, err error) {
	log.Print("PyG is loading and compiling")
	for _, batch := range c.Batches {
		for _, precision := range precisions {
			for _, compiled := range []bool{false, true} {
				const scriptsDefault = 12
				p := &peerRun{batch: batch, precision: precision, compiled: compiled}
				if err := p.start(&c.rivals, min(graphs/batch, scriptsDefault), dir); err != nil {
					return nil, err
				}
				peers = append(peers, p)
			}
		}
	}
	for _, step := range []func(*peerRun) error{(*peerRun).untilPaused, (*peerRun).finish} {
		peers = slices.DeleteFunc(peers, func(p *peerRun) bool {
			failure := step(p)
			err = errors.Join(err, failure)
			return failure != nil
		})
	}
	for _, p := range peers {
		log.Printf("PyG, %s, batches of %d: %.0f graphs/s, %.0f MB, %.0f MB in all", p.mode(), p.batch, p.GraphsPerSecond, p.PeakGPUMB, p.processMB)
	}
	return peers, err
}

// gpuRun holds the rates of graphfold's median epoch: its steps alone, and all of it.
type gpuRun struct {
	measured
	steps, wholeEpochs, processMB float64
}

var epochLine = regexp.MustCompile(`^epoch .* (\d+) graphs/s`)

func (c *gpuCommand) runOurs(graphs, batch int, precision model.Precision, dir scratch) (r gpuRun, err error) {
	idle, err := cardMB()
	if err != nil {
		return r, err
	}
	// An epoch's batches are equal in size, and none may be smaller than the peer's.
	steps := graphs / batch
	cmd := exec.Command(c.Program, slices.Concat([]string{
		"train", c.Data, "--preset", "ogb", "--device", "cuda", "--precision", precision.String(),
		"--epochs", strconv.Itoa(c.Epochs), "--patience", "0", "--json", "-o", dir.path("model.safetensors"),
	}, c.shape((graphs+steps-1)/steps))...)
	var result, messages bytes.Buffer
	cmd.Stdout = &result
	progress, err := cmd.StderrPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return r, err
	}
	var stepRates, epochRates []float64
	busy, last := make(chan error, 1), time.Now()
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		messages.WriteString(lines.Text() + "\n")
		if match := epochLine.FindStringSubmatch(lines.Text()); match != nil {
			rate, _ := strconv.ParseFloat(match[1], 64)
			stepRates, epochRates, last = append(stepRates, rate), append(epochRates, float64(graphs)/time.Since(last).Seconds()), time.Now()
			if len(stepRates) == (c.Epochs+2)/3 {
				go func() {
					used, err := cardMB()
					r.processMB = used - idle
					busy <- err
				}()
			}
		}
	}
	if err := cmd.Wait(); err != nil {
		return gpuRun{}, fmt.Errorf("graphfold: %w\n%s", err, &messages)
	}
	if err := <-busy; err != nil {
		return r, err
	}
	r.steps, r.wholeEpochs = median(stepRates), median(epochRates)
	return r, json.Unmarshal(result.Bytes(), &r.measured)
}
