package mpi

import "github.com/graphfold/graphfold/internal/native"

// library is a loaded MPI. Its calls return no errors, since by default any error ends the job.
type library struct {
	name string
	handles
	init, finalize, abort, rank, size   native.Function
	allreduce, broadcast, send, receive native.Function // each starts a request
	test                                native.Function
}

// handles are the constants in which the two families differ.
type handles struct{ world, float, double, bytes, sum, inPlace, noStatus uintptr }

// MPICH's are numbers, which its family's common ABI fixes.
var mpichHandles = handles{world: 0x44000000, float: 0x4c00040a, double: 0x4c00080b, bytes: 0x4c00010d, sum: 0x58000003, inPlace: ^uintptr(0), noStatus: 1}

// Open MPI's are the addresses of its own objects.
func openMPIHandles(l *native.Library) handles {
	at := func(name string) uintptr { return l.Address("ompi_mpi_" + name) }
	return handles{world: at("comm_world"), float: at("float"), double: at("double"), bytes: at("byte"), sum: at("op_sum"), inPlace: 1}
}

func load(names []string) (*library, error) {
	l, err := native.LoadGlobal(names...) // Open MPI's plug-ins look for its symbols
	if err != nil {
		return nil, err
	}
	lib := &library{
		name: l.Name, handles: openMPIHandles(l),
		init: l.Function("MPI_Init_thread"), finalize: l.Function("MPI_Finalize"), abort: l.Function("MPI_Abort"),
		rank: l.Function("MPI_Comm_rank"), size: l.Function("MPI_Comm_size"), test: l.Function("MPI_Test"),
		allreduce: l.Function("MPI_Iallreduce"), broadcast: l.Function("MPI_Ibcast"), send: l.Function("MPI_Isend"), receive: l.Function("MPI_Irecv"),
	}
	if lib.world == 0 {
		lib.handles = mpichHandles
	}
	return lib, l.Missing()
}
