//go:build linux

// Command bench times graphfold beside PyTorch Geometric, and reproduces the
// context-sketching paper's tables. See docs/performance.md.
package main

import (
	"fmt"
	"log"
	"os"
	"text/tabwriter"

	"github.com/alecthomas/kong"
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
	Wide      wideCommand      `cmd:"" help:"Time many shapes, readers and small files, each beside its peer or its limit, the worst first."`
	Ranks     ranksCommand     `cmd:"" help:"Train on one MPI rank and on two, and model the cost on more."`
	Paper     paperCommand     `cmd:"" help:"Train the paper's models with several seeds, and print its table."`
}

func main() {
	log.SetFlags(0)
	if err := kong.Parse(&commands).Run(); err != nil {
		log.Fatal(err)
	}
}

type table struct{ *tabwriter.Writer }

func newTable() table { return table{tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)} }

// line leaves errors for Flush to report.
func (t table) line(format string, args ...any) { _, _ = fmt.Fprintf(t, format+"\n", args...) }
