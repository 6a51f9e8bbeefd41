// Package mpi joins the processes that mpirun or srun has started into one job. It loads
// Open MPI or one of MPICH's family at run time, so programs that do not import it need neither.
package mpi

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/model"
)

// Job is this process's part in a launcher's job.
type Job struct {
	// Ranks is for TrainOptions and RunOptions. It is nil if the process is alone.
	Ranks model.Ranks
	// Threads is this rank's share of the cores that it has in common with others.
	Threads int

	link *link
}

// Join connects this process to the others, if a launcher has started several. It must be called once, and
// be followed by Finish or Abort. When the context ends, so does any wait for another rank.
func Join(ctx context.Context) (*Job, error) {
	l := findLauncher()
	if !l.several() {
		return &Job{Threads: runtime.GOMAXPROCS(0)}, nil
	}
	lib, err := load(l.libraries())
	if err != nil {
		return nil, fmt.Errorf("%s, but MPI cannot be loaded: %w; set %s to the path of the launcher's libmpi, or to off to run each process alone", l, err, Variable)
	}
	link, size := connect(ctx, lib)
	if l.size > 0 && size != l.size {
		return nil, fmt.Errorf("%s, but %s finds %d; set %s to the path of the launcher's own libmpi, or give srun the --mpi that suits this one", l, lib.name, size, Variable)
	} else if size == 1 {
		return &Job{Threads: runtime.GOMAXPROCS(0), link: link}, nil
	}
	return newJob(link, link.self, size)
}

func newJob(link *link, rank, size int) (_ *Job, err error) {
	defer backend.Recover(&err)
	machine, _ := os.Hostname() // with none, all count as one machine
	group := ranks.New(link, rank, size, machine)
	own, sharing := allowedCores(), 0
	everyones := ranks.Each(group, own)
	for _, other := range group.OnHost() {
		if other == rank || slices.ContainsFunc(everyones[other], func(core int) bool { return slices.Contains(own, core) }) {
			sharing++
		}
	}
	return &Job{group, max(runtime.GOMAXPROCS(0)/sharing, 1), link}, nil
}

// LocalRank returns this rank's place among those on its machine, which cuda.NamedFor takes.
func (j *Job) LocalRank() int { return slices.Index(j.Ranks.OnHost(), j.Ranks.Rank()) }

// Finish leaves a job that went well. It waits for the other ranks.
func (j *Job) Finish() {
	if j.link != nil {
		j.link.do(func() { j.link.finalize.Call() })
	}
}

const (
	lastWords = 200 * time.Millisecond // for the launcher to pass on what was just printed, which MPICH's drops in an abort
	lastWait  = time.Second            // MPI waits to be killed, which a Slurm that is already ending the job puts off
)

// Abort has the launcher end every process of the job with an exit code. If it returns, the caller must exit.
func (j *Job) Abort(code int) {
	if j.Ranks != nil {
		time.Sleep(lastWords)
		go j.link.do(func() { j.link.abort.Call(j.link.world, uintptr(code)) })
		time.Sleep(lastWait)
	}
}
