//go:build linux

// Command bench times graphfold beside PyTorch Geometric, and reproduces the
// context-sketching paper's tables. See docs/performance.md.
package main

import (
	"embed"
	"log"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/graphfold/graphfold/internal/backend"
)

var commands struct {
	CPU       cpuCommand       `cmd:"" default:"withargs" help:"Time both on the same cores, and graphfold beside the processor's peak."`
	Models    modelsCommand    `cmd:"" help:"Time each model on the CPU, beside the same one in PyG's stock layers."`
	Memory    memoryCommand    `cmd:"" help:"Count what the paper's GIN keeps for the backward pass, folded, unfolded and in PyG."`
	Nodes     nodesCommand     `cmd:"" help:"Time a model for nodes, its bundle and k-means, beside PyG and scikit-learn."`
	Serving   servingCommand   `cmd:"" help:"Compress models for nodes by every method, and print the tables of VNG's paper."`
	HTTP      httpCommand      `cmd:"" help:"Put graphfold serve under load, or soak it."`
	GPU       gpuCommand       `cmd:"" help:"Time both on the first GPU, at each precision."`
	Chem      chemCommand      `cmd:"" help:"Time parsing and featurising SMILES on one core, beside RDKit with OGB's smiles2graph."`
	Accuracy  accuracyCommand  `cmd:"" help:"Train the default model on tables of molecules, and print its scores and times beside Chemprop's."`
	Screen    screenCommand    `cmd:"" help:"Time predict from a file of SMILES to a CSV file, beside PyG's model alone or chemprop predict."`
	Footprint footprintCommand `cmd:"" help:"Measure how resident memory grows with the molecules, in predict and in train."`
	Synthetic syntheticCommand `cmd:"" help:"Write seeded files in the layout and size of a large benchmark."`
	Scale     scaleCommand     `cmd:"" help:"Run a graphfold command, and print its wall time and peak resident memory."`
	Wide      wideCommand      `cmd:"" help:"Time the models, readers, commands, library and server, each beside its peer or its limit, the worst first."`
	Ranks     ranksCommand     `cmd:"" help:"Train on one MPI rank and on two, and model the cost on more."`
	Paper     paperCommand     `cmd:"" help:"Train the paper's models with several seeds, and print its table."`
}

func main() {
	log.SetFlags(0)
	if err := run(kong.Parse(&commands)); err != nil {
		log.Fatal(err)
	}
}

func run(command *kong.Context) (err error) {
	defer backend.Recover(&err)
	dir := must(os.MkdirTemp("", "graphfold-bench"))
	defer func() { _ = os.RemoveAll(dir) }()
	check(os.CopyFS(dir, scripts))
	return command.Run(scratch(dir))
}

//go:embed *.py
var scripts embed.FS

// scratch is a folder that lasts as long as the command, and begins with the peers' scripts.
type scratch string

func (s scratch) path(name string) string { return filepath.Join(string(s), name) }

// check ends the command at an error. It serves the long lists of cases, in which any failure is final.
func check(err error) {
	if err != nil {
		panic(backend.Failure{Err: err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
