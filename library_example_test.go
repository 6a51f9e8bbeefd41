package graphfold_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/screen"
)

// must ends the example on an error, where a program would handle it.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// trainedOn returns the path of a small model, in a folder of its own.
func trainedOn(data string, epochs int) string {
	path := filepath.Join(must(os.MkdirTemp("", "example")), "model.safetensors")
	settings := must(graphfold.Preset(graphfold.PresetFor(data)))
	settings.Layers, settings.Width, settings.Epochs = 2, 16, epochs
	must(graphfold.Train(context.Background(), data, path, settings, graphfold.TrainOptions{}))
	return path
}

func ExampleTrain() {
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)

	ctx := context.Background()
	settings := must(graphfold.Preset(graphfold.PresetFor("examples/accounts")))
	settings.Model, settings.Width, settings.Epochs = "gcn", 32, 40
	result := must(graphfold.Train(ctx, "examples/accounts", filepath.Join(folder, "model.safetensors"), settings, graphfold.TrainOptions{}))

	scores := must(graphfold.Evaluate(ctx, result.Model, "examples/accounts", "", graphfold.RunOptions{}))
	classes, _ := result.Model.Classes()
	fmt.Println(classes, scores.Metric, scores.Score("test") > 0.75)
	// Output: [cooking cycling gardening] accuracy true
}

func ExamplePredict() {
	path := trainedOn("examples/logp.csv", 1)
	defer os.RemoveAll(filepath.Dir(path))

	m := must(graphfold.Load(path))
	p := must(graphfold.Predict(context.Background(), m, "examples/library.smi", graphfold.RunOptions{}))
	fmt.Println(len(p.Values), "predictions, and", p.Failed, "failures")
	// Output: 1000 predictions, and 2 failures
}

// A service loads a model once, and scores SMILES on any number of goroutines.
func ExampleLoad() {
	path := trainedOn("examples/logp.csv", 2)
	defer os.RemoveAll(filepath.Dir(path))

	scorer := must(screen.Open(must(graphfold.Load(path)), graphfold.RunOptions{}))
	defer scorer.Close()

	smiles := []string{"OCC(O)C(O)CO", "CCCCCCCCc1ccccc1", "C1CC"}
	answers := make([]*graphfold.Predictions, len(smiles))
	var requests sync.WaitGroup
	for i := range smiles {
		requests.Go(func() { answers[i] = must(scorer.Score(context.Background(), smiles[i:i+1], nil)) })
	}
	requests.Wait()
	fmt.Println("the sugar has the lower logP:", answers[0].Values[0] < answers[1].Values[0])
	fmt.Println(answers[2].Errors[0])
	// Output:
	// the sugar has the lower logP: true
	// ring 1, opened at character 2, is never closed
}

func ExampleCompress() {
	path := trainedOn("examples/accounts", 40)
	defer os.RemoveAll(filepath.Dir(path))

	ctx, m := context.Background(), must(graphfold.Load(path))
	result := must(graphfold.Compress(ctx, m, "examples/accounts", "", path+".bundle", graphfold.CompressOptions{}, graphfold.RunOptions{}))
	fmt.Println(result.Known, "nodes in under a tenth of their bytes:", result.Bytes < result.FullBytes/10)

	p := must(graphfold.PredictNew(ctx, result.Bundle, "examples/new_accounts", graphfold.Asking{}, graphfold.RunOptions{}))
	fmt.Println(len(p.Words), "new nodes")
	// Output:
	// 1500 nodes in under a tenth of their bytes: true
	// 6 new nodes
}

// A bundle answers for a node that is in memory.
func ExampleLoadBundle() {
	path := trainedOn("examples/accounts", 40)
	defer os.RemoveAll(filepath.Dir(path))
	ctx := context.Background()
	must(graphfold.Compress(ctx, must(graphfold.Load(path)), "examples/accounts", "", path+".bundle", graphfold.CompressOptions{}, graphfold.RunOptions{}))

	bundle := must(graphfold.LoadBundle(path + ".bundle"))
	server := must(bundle.Open(graphfold.RunOptions{Probabilities: true})) // one for each goroutine
	defer server.Close()

	width := bundle.Model.Network.Nodes.Columns()
	node := &dataset.Nodes{
		Count: 1, IDs: []string{"newcomer"}, Width: width, Features: make([]float32, width),
		Outside: []string{"user0"}, Edges: graph.EdgeList{From: []int32{0}, To: []int32{1}}, // known nodes are numbered after the new ones
	}
	p := must(server.Predict(ctx, node, graphfold.Asking{}))
	fmt.Printf("%v sum to %.2f\n", p.Targets, p.Values[0]+p.Values[1]+p.Values[2])
	// Output: [label_cooking label_cycling label_gardening] sum to 1.00
}
