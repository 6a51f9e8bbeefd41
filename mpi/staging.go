package mpi

import (
	"github.com/edsrzf/mmap-go"

	"github.com/graphfold/graphfold/internal/backend"
)

// staging is the only memory that MPI sees, and is never given back. On InfiniBand, MPI
// keeps the pages of a buffer registered, and would not notice if Go's runtime replaced them.
type staging struct {
	blocks      []mmap.MMap // of pieceBytes each
	block, used int
}

func (s *staging) take(bytes int) []byte {
	if s.used+bytes > pieceBytes {
		s.block, s.used = s.block+1, 0
	}
	if s.block == len(s.blocks) {
		block, err := mmap.MapRegion(nil, pieceBytes, mmap.COPY, mmap.ANON, 0)
		if err != nil {
			panic(backend.Failure{Err: backend.OutOfMemory{Bytes: pieceBytes, Cause: err}})
		}
		s.blocks = append(s.blocks, block)
	}
	s.used += bytes
	return s.blocks[s.block][s.used-bytes : s.used]
}

func (s *staging) reset() { s.block, s.used = 0, 0 }
