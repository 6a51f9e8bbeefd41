package mpi

import (
	"context"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// link implements ranks.Link. One thread of its own makes every call to MPI.
type link struct {
	*library
	self  int
	ctx   context.Context
	calls chan func()
	done  chan struct{}

	brief   staging   // for one message at a time
	lasting staging   // for the sums under way
	sums    []message // those
	unended int       // the first of them that MPI may still be working on
}

// message is some bytes on their way.
type message struct {
	data, staged []byte
	request      *uintptr // MPICH fills only its lower half
}

// pieceBytes bounds one message, which keeps its count within a C int and the staging small.
const pieceBytes = 4 << 20

// nudgeInterval is how often sums under way are moved along. MPI does nothing unless it is called.
const nudgeInterval = 200 * time.Microsecond

func connect(ctx context.Context, lib *library) (l *link, size int) {
	l = &link{library: lib, ctx: ctx, calls: make(chan func()), done: make(chan struct{})}
	go l.serve()
	var provided, ownRank, ownSize int32
	l.do(func() {
		const funneled = 1
		l.init.Call(0, 0, funneled, uintptr(unsafe.Pointer(&provided)))
		l.rank.Call(l.world, uintptr(unsafe.Pointer(&ownRank)))
		l.size.Call(l.world, uintptr(unsafe.Pointer(&ownSize)))
	})
	l.self = int(ownRank)
	return l, int(ownSize)
}

func (l *link) serve() {
	runtime.LockOSThread()
	var nudge <-chan time.Time
	for {
		select {
		case call := <-l.calls:
			call()
			if nudge = nil; !l.sumsEnded() {
				nudge = time.After(nudgeInterval)
			}
			l.done <- struct{}{}
		case <-nudge:
			if !l.sumsEnded() {
				nudge = time.After(nudgeInterval)
			}
		}
	}
}

func (l *link) do(call func()) {
	l.calls <- call
	<-l.done
}

func (l *link) ended(m message) bool {
	var flag int32
	l.test.Call(uintptr(unsafe.Pointer(m.request)), uintptr(unsafe.Pointer(&flag)), l.noStatus)
	return flag != 0
}

func (l *link) sumsEnded() bool {
	for l.unended < len(l.sums) && l.ended(l.sums[l.unended]) {
		l.unended++
	}
	return l.unended == len(l.sums)
}

// await makes a call and waits until it has ended. MPI's own waits would hold
// the core against threads with work to do, and would not heed an interruption.
func (l *link) await(start func(), ended func() bool) {
	l.do(func() {
		for start(); !ended() && l.ctx.Err() == nil; {
			yieldCore()
		}
	})
	if err := l.ctx.Err(); err != nil {
		panic(backend.Failure{Err: err})
	}
}

// starter begins a request on some bytes.
type starter func(address, bytes uintptr, request *uintptr)

func (m message) start(with starter) {
	with(uintptr(unsafe.Pointer(&m.staged[0])), uintptr(len(m.staged)), m.request)
}

// exchange sends or receives data, or both, piece after piece.
func (l *link) exchange(data []byte, sends, receives bool, start starter) {
	for piece := range slices.Chunk(data, pieceBytes) {
		m := message{piece, l.brief.take(len(piece)), new(uintptr)}
		if sends {
			copy(m.staged, piece)
		}
		if l.await(func() { m.start(start) }, func() bool { return l.ended(m) }); receives {
			copy(piece, m.staged)
		}
		l.brief.reset()
	}
}

func (l *link) summing(kind, cellBytes uintptr) starter {
	return func(address, bytes uintptr, request *uintptr) {
		l.allreduce.Call(l.inPlace, address, bytes/cellBytes, kind, l.sum, l.world, uintptr(unsafe.Pointer(request)))
	}
}

func (l *link) Sum(values []float64) {
	l.exchange(rawbytes.Of(values), true, true, l.summing(l.double, 8))
}

func (l *link) Broadcast(from int, data []byte) {
	l.exchange(data, from == l.self, from != l.self, func(address, bytes uintptr, request *uintptr) {
		l.broadcast.Call(address, bytes, l.bytes, uintptr(from), l.world, uintptr(unsafe.Pointer(request)))
	})
}

func (l *link) Send(to int, data []byte) {
	l.exchange(data, true, false, func(address, bytes uintptr, request *uintptr) {
		l.send.Call(address, bytes, l.bytes, uintptr(to), 0, l.world, uintptr(unsafe.Pointer(request)))
	})
}

func (l *link) Receive(from int, data []byte) {
	l.exchange(data, false, true, func(address, bytes uintptr, request *uintptr) {
		l.receive.Call(address, bytes, l.bytes, uintptr(from), 0, l.world, uintptr(unsafe.Pointer(request)))
	})
}

func (l *link) StartSum(values []float32) {
	for piece := range slices.Chunk(rawbytes.Of(values), pieceBytes) {
		m := message{piece, l.lasting.take(len(piece)), new(uintptr)}
		copy(m.staged, piece)
		l.do(func() {
			m.start(l.summing(l.float, 4))
			l.sums = append(l.sums, m)
		})
	}
}

func (l *link) FinishSums() {
	l.await(func() {}, l.sumsEnded)
	for _, m := range l.sums {
		copy(m.data, m.staged)
	}
	l.do(func() { l.sums, l.unended = l.sums[:0], 0 })
	l.lasting.reset()
}
