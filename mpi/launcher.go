package mpi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// Variable may name the MPI library to load, or be "off" to have each process run alone.
const Variable = "GRAPHFOLD_MPI"

// launcher is what the environment says of the program that started this one.
type launcher struct {
	variable string   // by which it is known; empty if there is none
	size     int      // 0 if it does not say
	names    []string // of its library, the likeliest first
}

var (
	openMPI = []string{"libmpi.so.40"}
	mpich   = []string{"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"}
)

func findLauncher() launcher {
	if os.Getenv(Variable) == "off" {
		return launcher{}
	}
	either := slices.Concat(openMPI, mpich)
	// An mpirun inside a Slurm job starts its daemons with srun, so Slurm's count comes later.
	for _, l := range []launcher{{"OMPI_COMM_WORLD_SIZE", 0, openMPI}, {"PMI_SIZE", 0, slices.Concat(mpich, openMPI)}, {"SLURM_STEP_NUM_TASKS", 0, either}} {
		if l.size, _ = strconv.Atoi(os.Getenv(l.variable)); l.size > 0 {
			return l
		}
	}
	for _, l := range []launcher{{"PMIX_RANK", 0, either}, {"PALS_RANKID", 0, mpich}, {"PMI_ID", 0, mpich}} {
		if os.Getenv(l.variable) != "" {
			return l
		}
	}
	return launcher{}
}

func (l launcher) several() bool { return l.variable != "" && l.size != 1 }

func (l launcher) String() string {
	if l.size == 0 {
		return fmt.Sprintf("a launcher started this process (%s is set)", l.variable)
	}
	return fmt.Sprintf("a launcher started %d processes (%s)", l.size, l.variable)
}

// libraries lists where to look: first beside the mpiexec on the PATH, where conda has one that the loader does not find.
func (l launcher) libraries() (paths []string) {
	if chosen := os.Getenv(Variable); chosen != "" {
		return []string{chosen}
	}
	if program, err := exec.LookPath("mpiexec"); err == nil {
		for _, name := range l.names {
			found, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "..", "lib", name))
			paths = append(paths, found...)
		}
	}
	return append(paths, l.names...)
}
