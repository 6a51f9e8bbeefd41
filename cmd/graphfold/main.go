// Command graphfold trains graph neural networks and predicts with them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/mpi"
	_ "github.com/graphfold/graphfold/table/parquet"
	_ "github.com/graphfold/graphfold/table/xlsx"
)

type commands struct {
	Train      trainCommand      `cmd:"" help:"Train a model on molecules, on many graphs, or on the nodes of one."`
	Predict    predictCommand    `cmd:"" help:"Write a model's predictions for each molecule, graph or node, as CSV."`
	Eval       evalCommand       `cmd:"" help:"Score a model or a bundle on labelled data."`
	Compress   compressCommand   `cmd:"" help:"Bundle a model for nodes with a small stand-in for its graph."`
	Serve      serveCommand      `cmd:"" help:"Answer for models and bundles over HTTP."`
	Featurize  featurizeCommand  `cmd:"" help:"Write molecules, or any dataset of many graphs, in OGB's folder layout."`
	Inspect    inspectCommand    `cmd:"" help:"Describe a model, a checkpoint, a bundle or a dataset."`
	Sketch     sketchCommand     `cmd:"" help:"Show how many rows and how much memory folding would leave."`
	Report     reportCommand     `cmd:"" help:"Write one HTML page of plots for one or several runs."`
	Import     importCommand     `cmd:"" help:"Make a model of weights that were trained in PyTorch Geometric."`
	Export     exportCommand     `cmd:"" help:"Write a model's weights for PyTorch Geometric, and print the Python that loads them."`
	Completion completionCommand `cmd:"" help:"Print a script that completes commands and flags in a shell."`

	Version versionFlag `help:"Print the version."`
}

func main() {
	startCollectingLate()
	followContainer()
	interrupts := watchInterrupts()
	var job *mpi.Job
	if err := interrupts.cutShort(func(ctx context.Context) (err error) { job, err = mpi.Join(ctx); return err }); err != nil {
		os.Exit(complain(os.Stderr, err))
	}
	stderr := os.Stderr // which all ranks but the first are about to lose
	if err := interrupts.cutShort(func(ctx context.Context) error { return run(ctx, interrupts, job, os.Args[1:]) }); err != nil {
		code := complain(stderr, ownError(job, err))
		job.Abort(code)
		os.Exit(code)
	}
	job.Finish()
}

// complain prints an error, and returns the exit code for it.
func complain(stderr io.Writer, err error) (code int) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	_, _ = fmt.Fprintln(stderr, "graphfold:", printable(err.Error()))
	if errors.As(err, new(wrongCall)) {
		return 2
	}
	return 1
}

// grammar returns the commands, or only the one that is called: describing all to the parser takes a tenth of a short run.
func grammar(args []string) any {
	fields := reflect.VisibleFields(reflect.TypeFor[commands]())
	for _, field := range fields {
		if len(args) > 0 && args[0] == strings.ToLower(field.Name) && field.Name != "Version" {
			version := fields[len(fields)-1]
			return reflect.New(reflect.StructOf([]reflect.StructField{field, version})).Interface()
		}
	}
	return new(commands)
}

func run(ctx context.Context, interrupts *interrupts, job *mpi.Job, args []string) (err error) {
	defer backend.Recover(&err) // of a wait for the other ranks
	if err := settle(job); err != nil {
		return err
	}
	parser := kong.Must(grammar(args), kong.Name("graphfold"), kong.Bind(job, interrupts), kong.Exit(func(code int) { job.Finish(); os.Exit(code) }),
		kong.Description("Train graph neural networks, and predict with them, in a fraction of the usual time and memory."),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if len(args) > 1 && args[0] == completeCall {
		return printCompletions(parser.Model.Node, args[1:])
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return wrongCall{explain(err)}
	}
	if err := takePart(job, parsed); err != nil {
		return err
	}
	return parsed.Run()
}
