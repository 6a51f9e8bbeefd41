//go:build linux

package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/screen"
)

// workloads are files to predict for, of each kind.
var workloads = []struct{ model, data string }{
	{"hiv.model", "molecules/published/hiv.csv"}, {"molhiv.model", "graphs/ogbg_molhiv"}, {"facebook.model", "nodes/facebook"},
}

func (c *wideCommand) library() {
	ctx, sizes := context.Background(), []int{1, 32, 4096}
	for _, w := range workloads {
		m, path := must(graphfold.Load(c.file(w.model))), c.file(w.data)
		c.note("graphfold.Predict "+w.data, briefly(func() { must(graphfold.Predict(ctx, m, path, model.RunOptions{})) }), c.inMemory(w.model, w.data))
	}

	gin, asked := c.file("bbbp-gin.model"), c.moleculeQuestions(sizes)
	m := must(model.Load(gin))
	scorer := must(screen.Open(m, model.RunOptions{}))
	defer scorer.Close()
	pyg := c.peerAnswers("RDKit and PyG", asked, "molecules", gin)
	for i, size := range sizes {
		c.note(fmt.Sprintf("Scorer.Score %d, gin 5 x 300", size), timeEach(asked[i], func(q question) { must(scorer.Score(ctx, q.smiles, nil)) }), pyg[i])
	}
	one := c.file("one.csv")
	c.note("graphfold.Predict one.csv, gin 5 x 300", briefly(func() { must(graphfold.Predict(ctx, m, one, model.RunOptions{})) }), pyg[0])

	// PyG has no twin of the default model.
	lean := must(screen.Open(must(model.Load(c.file("hiv.model"))), model.RunOptions{}))
	defer lean.Close()
	for i, against := range []yardstick{{}, {}, onAllCores(lean, asked[2][0].smiles)} {
		c.note(fmt.Sprintf("Scorer.Score %d, the default model", sizes[i]), timeEach(asked[i], func(q question) { must(lean.Score(ctx, q.smiles, nil)) }), against)
	}

	bundle := must(compress.Load(c.file("facebook.bundle")))
	server, g := must(bundle.Open(model.RunOptions{})), must(bindNodes(bundle.Model, c.file("nodes/facebook")))
	defer server.Close()
	check(writeKnownGraph(c.dir.path("known"), g, g.Whole()))
	asked = nodeQuestions(g, sizes)
	for i, against := range c.peerAnswers("PyG, stored states", asked, "stored", c.file("facebook.model"), c.dir.path("known")) {
		c.note(fmt.Sprint("Server.Predict ", sizes[i]), timeEach(asked[i], func(q question) { must(server.Predict(ctx, q.nodes, compress.Asking{})) }), against)
	}
}

// timeEach returns the mean seconds of an answer.
func timeEach(questions []question, answer func(question)) float64 {
	return briefly(func() {
		for _, q := range questions {
			answer(q)
		}
	}) / float64(len(questions))
}

// peerAnswers is timeEach for each list, in library_peer.py.
func (c *wideCommand) peerAnswers(name string, lists [][]question, args ...string) (peers []yardstick) {
	written := make([][]map[string]any, len(lists))
	for i, list := range lists {
		for _, q := range list {
			inputs := map[string]any{}
			for _, in := range q.inputs() {
				inputs[in.Name] = in.Data
			}
			written[i] = append(written[i], inputs)
		}
	}
	check(writeJSON(c.dir.path("questions"), written))
	var took []float64
	must(readOutput(&took, append([]string{c.Python, c.dir.path("library_peer.py"), c.dir.path("questions")}, args...)...))
	for i, list := range lists {
		peers = append(peers, peer(name, took[i]/float64(len(list))))
	}
	return peers
}

// inMemory times the answers for data that has been read, and makes them a limit.
func (c *wideCommand) inMemory(modelName, dataName string) yardstick {
	const name = "the answers, in memory"
	ctx, path := context.Background(), c.file(dataName)
	saved, bundle, err := compress.LoadAny(c.file(modelName))
	check(err)
	switch m := saved.Model; {
	case bundle != nil:
		server, g := must(bundle.Open(model.RunOptions{})), must(bindNodes(m, path))
		defer server.Close()
		return limit(name, briefly(func() { must(server.Predict(ctx, g.Data, compress.Asking{})) }))
	case m.Nodes != nil:
		g := must(bindNodes(m, path))
		return limit(name, briefly(func() { must(g.Predict(model.RunOptions{})) }))
	case molecules.Holds(path):
		scorer := must(screen.Open(m, model.RunOptions{}))
		defer scorer.Close()
		return onAllCores(scorer, must(sampleSMILES(path, math.MaxInt32)))
	default:
		data := c.readGraphs(dataName)
		return limit(name, briefly(func() { must(m.Predict(ctx, data, model.RunOptions{})) }))
	}
}

func onAllCores(scorer *screen.Scorer, smiles []string) yardstick {
	return limit("Score, a chunk a core", briefly(func() {
		chunks := slices.Collect(slices.Chunk(smiles, min(molecules.ChunkRows, len(smiles)/runtime.GOMAXPROCS(0)+1)))
		var next atomic.Int64
		check(together(runtime.GOMAXPROCS(0), func() (err error) {
			for i := next.Add(1); i <= int64(len(chunks)) && err == nil; i = next.Add(1) {
				_, err = scorer.Score(context.Background(), chunks[i-1], nil)
			}
			return err
		}))
	}))
}
