//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/train"
)

// start times whole commands that have next to nothing to do.
func (c *wideCommand) start() {
	const runs = 21
	startUp := yardstick{"start-up", 0.030, 1}
	for _, line := range []string{
		"train tiny.csv --epochs 1 -o", "train tiny.graphs --epochs 1 -o", "train tiny.nodes --epochs 1 -o",
		"predict tiny.model one.csv", "predict tiny-graphs.model tiny.graphs", "predict tiny-nodes.model tiny.nodes", "predict tiny-nodes.bundle one.node",
		"eval tiny.model tiny.csv", "featurize tiny.csv -o", "sketch tiny.graphs", "compress tiny-nodes.model tiny.nodes -o",
		"report tiny.model -o", "import tiny.weights -o", "export tiny-nodes.model -o", "inspect tiny.model", "inspect tiny.csv",
	} {
		c.note(line, median(times(runs, c.command(line))), startUp)
	}
	for _, name := range []string{"tiny.model", "tiny-nodes.bundle"} {
		c.note("serve "+name+", until ready", c.untilReady(name, runs), startUp)
	}
}

// commands times whole commands on larger inputs. Most limits are the part of the work that other cases set beside a peer.
func (c *wideCommand) commands() {
	note := func(line string, against yardstick) { c.note(line, briefly(c.command(line)), against) }
	for _, t := range []struct {
		data   string
		epochs int
	}{{"molecules/split/lipo.csv", 10}, {"tu/PROTEINS.zip", 10}, {"nodes/amazon-computers", 10}} {
		note(fmt.Sprintf("train %s --epochs %d -o", t.data, t.epochs), c.stepsAlone(t.data, t.epochs))
	}
	for _, w := range workloads {
		inMemory := c.inMemory(w.model, w.data)
		note("predict "+w.model+" "+w.data+" -o", inMemory)
		note("eval "+w.model+" "+w.data, inMemory)
	}
	note("predict facebook.bundle nodes/facebook -o", c.inMemory("facebook.bundle", "nodes/facebook"))
	note("featurize molecules/split/tox21.csv -o", c.rdkit(c.file("molecules/split/tox21.csv")))
	note("inspect graphs/ogbg_molhiv", limit("reading it", briefly(func() { check(readAny(c.file("graphs/ogbg_molhiv"), nil)) })))

	huge := c.file("huge.model")
	copying := limit("dd, synced", briefly(func() { must(outputLine("dd", "if="+huge, "of="+c.freshPath(), "bs=1M", "conv=fsync")) }))
	note("export huge.model -o", copying)
	note("import huge.weights -o", copying)
	note("inspect huge.model", limit("os.ReadFile", briefly(func() { must(os.ReadFile(huge)) })))

	for _, line := range []string{
		"sketch graphs/ogbg_molhiv", "compress facebook.model nodes/facebook -o", "report molhiv.model --data graphs/ogbg_molhiv -o",
	} {
		note(line, yardstick{})
	}
	for _, name := range []string{"huge.model", "facebook.bundle"} {
		c.note("serve "+name+", until ready", c.untilReady(name, 3), yardstick{})
	}
}

// command returns a job that runs graphfold. A line that ends in -o gets a new path each time.
func (c *wideCommand) command(line string) func() {
	words := c.words(line)
	return func() {
		if strings.HasSuffix(line, " -o") {
			must(outputLine(append(words, c.freshPath())...))
		} else {
			must(outputLine(words...))
		}
	}
}

func (c *wideCommand) freshPath() string {
	return filepath.Join(must(os.MkdirTemp(string(c.dir), "")), "out")
}

func (c *wideCommand) untilReady(name string, runs int) float64 {
	path, took := c.file(name), make([]float64, runs)
	for i := range took {
		var server *loadtest.Process
		took[i] = seconds(func() { server = must(loadtest.Start(c.serve(path))) })
		check(errors.Join(server.Stop(), server.Finish()))
	}
	return median(took)
}

// stepsAlone is a training less its reading, validation, checkpoints and test.
func (c *wideCommand) stepsAlone(data string, epochs int) yardstick {
	s, examples := must(graphfold.Preset(graphfold.PresetFor(c.file(data)))), 0
	s.Epochs = epochs
	r := must(graphfold.Train(context.Background(), c.file(data), c.freshPath(), s, train.Options{OnStart: func(start train.Start) { examples = start.Train }}))
	return limit("its steps alone", float64(epochs*examples)/float64(r.GraphsPerSecond))
}
