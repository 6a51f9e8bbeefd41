//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/cuda"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/report"
	"github.com/graphfold/graphfold/train"
)

type servingCommand struct {
	Results string   `arg:"" help:"A folder for the models, figures and pages. What it holds is not made again."`
	Data    []string `arg:"" help:"Graphs of nodes."`
	Seeds   int      `default:"3" help:"For the two tables on codes. The paper's take the first."`
	Tables  []string `default:"codes,default,5,6,7,8,9,figures"`
	Device  string   `default:"cpu"`
}

// servingTable is one experiment. It gives a row of figures for a model.
type servingTable struct {
	name, title, header string
	models              []string
	everySeed           bool
	paper               []string // the paper's own rows
	formats             []string // of the figures
	run                 func(*study) []float64
}

// study is a model on a graph.
type study struct {
	*compress.Compressor
}

func (s *study) bundle(opts compress.Options) *compress.Result {
	opts.TrainOnly = true
	return must(s.Compress(context.Background(), opts))
}

func (c *servingCommand) Run() error {
	if err := os.MkdirAll(c.Results, 0o777); err != nil {
		return err
	}
	out := newTable()
	for _, t := range servingTables {
		if !slices.Contains(c.Tables, t.name) {
			continue
		}
		out.line("\n%s\ngraph\t%s", t.title, t.header)
		for _, row := range t.paper {
			out.line("%s", row)
		}
		for _, data := range c.Data {
			for _, kind := range t.models {
				out.line("%s %s%s", filepath.Base(data), kind, c.row(t, data, kind))
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	if slices.Contains(c.Tables, "figures") {
		for _, data := range c.Data {
			log.Print("figures 3 and 4 are in ", c.page(data))
		}
	}
	return nil
}

// row gives each figure's mean over the seeds, and its range where its format ends in "~".
func (c *servingCommand) row(t servingTable, data, kind string) string {
	var bySeed [][]float64
	for seed := 0; seed == 0 || t.everySeed && seed < c.Seeds; seed++ {
		bySeed = append(bySeed, c.figures(t, data, kind, seed))
	}
	var line strings.Builder
	for i, format := range t.formats {
		format, ranged := strings.CutSuffix(format, "~")
		mean, low, high := 0.0, bySeed[0][i], bySeed[0][i]
		for _, figures := range bySeed {
			mean, low, high = mean+figures[i]/float64(len(bySeed)), min(low, figures[i]), max(high, figures[i])
		}
		if fmt.Fprintf(&line, format, mean); ranged {
			format = strings.TrimSpace(format)
			fmt.Fprintf(&line, " ("+format+" to "+format+")", low, high)
		}
	}
	return line.String()
}

func (c *servingCommand) figures(t servingTable, data, kind string, seed int) (figures []float64) {
	modelPath := c.trained(data, kind, seed)
	path := strings.TrimSuffix(modelPath, "safetensors") + t.name + ".json"
	if exists(path) {
		check(readJSON(path, &figures))
		return figures
	}
	log.Print("making ", path)
	nodes := must(dataset.ReadNodes(context.Background(), data, dataset.NodeOptions{}))
	compressor := must(compress.New(must(model.Load(modelPath)), nodes, "", model.RunOptions{Device: must(cuda.Named(c.Device))}))
	defer compressor.Close()
	figures = t.run(&study{compressor})
	return must(figures, writeJSON(path, figures))
}

// trained returns the path of a model with the default settings.
func (c *servingCommand) trained(data, kind string, seed int) string {
	path := filepath.Join(c.Results, fmt.Sprintf("%s-%s-%d.safetensors", filepath.Base(data), kind, seed))
	if exists(path) {
		return path
	}
	log.Print("training ", path)
	s := must(model.Preset(model.NodesPreset))
	s.Model, s.Seed = kind, uint64(seed)
	r := must(train.RunNodes(context.Background(), must(dataset.ReadNodes(context.Background(), data, dataset.NodeOptions{})), s, train.Options{Device: must(cuda.Named(c.Device))}))
	return must(path, r.Model.Save(path))
}

func (c *servingCommand) page(data string) string {
	path := filepath.Join(c.Results, filepath.Base(data)+".html")
	if exists(path) {
		return path
	}
	page := must(report.Build(context.Background(), []string{c.trained(data, "gcn", 0)}, report.Options{Data: data}))
	return must(path, atomicfile.Write(path, page.WriteHTML))
}
