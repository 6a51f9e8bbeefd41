// Command graphfold trains graph neural networks and predicts with them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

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

// wrongCall marks an error in the command line, as against a failure of the work.
type wrongCall struct{ error }

func main() {
	allowGarbage(25)
	followContainer()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	if len(os.Args) > 1 && os.Args[1] != "serve" {
		// A reader may wait on a silent pipe, and heed nothing. Files are replaced whole, so none is spoilt.
		context.AfterFunc(ctx, func() {
			time.Sleep(10 * time.Second)
			os.Exit(complain(os.Stderr, ctx.Err()))
		})
	}

	job, err := mpi.Join(ctx)
	if err != nil {
		os.Exit(complain(os.Stderr, err))
	}
	stderr := os.Stderr // which all ranks but the first are about to lose
	if err := run(ctx, job, os.Args[1:]); err != nil {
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

// allowGarbage sets how far the heap may outgrow its live data, in percent. It is a few large arrays with no
// pointers, so collecting often costs next to nothing, and keeps the process near the size of its data.
func allowGarbage(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func run(ctx context.Context, job *mpi.Job, args []string) (err error) {
	defer backend.Recover(&err) // of a wait for the other ranks
	if err := settle(job); err != nil {
		return err
	}
	parser := kong.Must(new(commands), kong.Name("graphfold"), kong.Bind(job), kong.Exit(func(code int) { job.Finish(); os.Exit(code) }),
		kong.Description("Train graph neural networks, and predict with them, in a fraction of the usual time and memory."),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if len(args) > 1 && args[0] == completeCall {
		return printCompletions(parser.Model.Node, args[1:])
	}
	parsed, err := parser.Parse(args)
	if err != nil && strings.HasPrefix(err.Error(), "unexpected argument") && strings.Contains(strings.ToLower(strings.Join(args, " ")), "edge") {
		return wrongCall{fmt.Errorf("%w; give the folder that holds the tables of nodes and edges", err)}
	} else if err != nil {
		return wrongCall{fmt.Errorf("%w (see graphfold --help)", err)}
	}
	if err := takePart(job, parsed); err != nil {
		return err
	}
	return parsed.Run()
}

// threadsFlag is shared by the commands that compute.
type threadsFlag struct {
	Threads int `help:"Threads to use (default: all cores). Results do not depend on it." placeholder:"N"`
}

const maxThreads = 1024

// AfterApply holds the whole process, readers and plan builder too, to the threads asked for.
func (f threadsFlag) AfterApply() error {
	if f.Threads < 0 || f.Threads > maxThreads {
		return fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, f.Threads)
	}
	runtime.GOMAXPROCS(f.Threads) // 0 changes nothing
	return nil
}
