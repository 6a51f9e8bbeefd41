package main

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/alecthomas/kong"

	"github.com/graphfold/graphfold/mpi"
)

// shared is a command that a launcher's ranks carry out together.
type shared interface {
	// files returns what all of them must have been given alike.
	files() []string
}

// takePart readies this rank for a command.
func takePart(job *mpi.Job, parsed *kong.Context) error {
	if job.Ranks == nil {
		return nil
	}
	const alone = "set " + mpi.Variable + "=off to have each run alone"
	name := parsed.Selected().Name
	command, ok := parsed.Selected().Target.Addr().Interface().(shared)
	if !ok {
		return wrongCall{fmt.Errorf("%s cannot be shared among %d ranks; start one, or %s", name, job.Ranks.Size(), alone)}
	}
	if err := job.Ranks.Agree("their commands or files", fmt.Sprintf("%s %q", name, command.files())); err != nil {
		return wrongCall{fmt.Errorf("%w; %s", err, alone)}
	}
	return nil
}

// settle gives a rank its share of the cores, and silences all but the first.
func settle(job *mpi.Job) (err error) {
	if job.Ranks != nil {
		runtime.GOMAXPROCS(job.Threads)
	}
	if !job.Ranks.Leads() {
		os.Stdout, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		os.Stderr = os.Stdout
	}
	return err
}

// leadersTurn is the time that rank 0 has to report an error which all have met, and to end the job.
const leadersTurn = 2 * time.Second

// ownError returns only if the error seems to be this rank's alone.
func ownError(job *mpi.Job, err error) error {
	if job.Ranks.Leads() {
		return err
	}
	time.Sleep(leadersTurn)
	return fmt.Errorf("rank %d: %w", job.Ranks.Rank(), err)
}
