package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Launcher is the path of an mpirun.
type Launcher string

// Launchers returns one for each MPI to be tested, or skips the test.
func Launchers(tb testing.TB) (all []Launcher) {
	tb.Helper()
	for _, path := range filepath.SplitList(program(tb, "GRAPHFOLD_MPIRUN", "the paths of Open MPI's and MPICH's mpirun, listed as in PATH")) {
		all = append(all, Launcher(path))
	}
	return all
}

// Command runs a program on so many ranks of this machine, however few its cores, until the test ends.
func (l Launcher) Command(tb testing.TB, ranks int, args ...string) *exec.Cmd {
	c := exec.CommandContext(tb.Context(), string(l), append([]string{"-n", strconv.Itoa(ranks)}, args...)...)
	c.Cancel = func() error { return c.Process.Signal(syscall.SIGTERM) } // which mpirun passes on
	c.Env = append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader")
	return c
}
