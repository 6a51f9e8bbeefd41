package driver

import "unsafe"

// Stream is a queue of work for the card, which does it in order.
type Stream uintptr

// NewStream returns an empty stream.
func NewStream() (s Stream) {
	const independent = 1
	cu.streamCreate.must(uintptr(unsafe.Pointer(&s)), independent)
	return s
}

// Drain waits for the stream's work, whether or not it succeeds.
func (s Stream) Drain() { cu.streamSynchronize.Call(uintptr(s)) }

// Free ends the stream.
func (s Stream) Free() { cu.streamDestroy.Call(uintptr(s)) }

// Wait returns when the stream's work is done.
func (s Stream) Wait() { cu.streamSynchronize.must(uintptr(s)) }

// Clear queues the zeroing of floats.
func (s Stream) Clear(at Address, floats int) {
	if floats > 0 {
		cu.memset.must(uintptr(at), 0, uintptr(floats), uintptr(s))
	}
}

// Copy queues a copy to the card.
func (s Stream) Copy(dst Address, src Pinned) {
	cu.copyToDevice.must(uintptr(dst), uintptr(src.Address()), uintptr(len(src)), uintptr(s))
}

// Shape is the size of a launch.
type Shape struct {
	Blocks, Threads [2]int
	SharedBytes     int
}

// Launch queues a kernel. Its argument, which is copied at once, must hold no Go pointer.
func (s Stream) Launch(k Kernel, shape Shape, argument unsafe.Pointer) {
	cu.launchKernel.must(uintptr(k), uintptr(shape.Blocks[0]), uintptr(shape.Blocks[1]), 1,
		uintptr(shape.Threads[0]), uintptr(shape.Threads[1]), 1, uintptr(shape.SharedBytes),
		uintptr(s), uintptr(unsafe.Pointer(&argument)), 0)
}

// Event is a place in a stream. A new one counts as passed.
type Event uintptr

// NewEvent returns an event that the host sleeps on, so that waiting takes no core from the builders.
func NewEvent() (e Event) {
	const sleeping, untimed = 1, 2
	cu.eventCreate.must(uintptr(unsafe.Pointer(&e)), sleeping|untimed)
	return e
}

// Free ends the event.
func (e Event) Free() { cu.eventDestroy.Call(uintptr(e)) }

// Wait returns when the card has passed e.
func (e Event) Wait() { cu.eventSynchronize.must(uintptr(e)) }

// Mark moves e to the stream's present end.
func (s Stream) Mark(e Event) { cu.eventRecord.must(uintptr(e), uintptr(s)) }

// After holds the stream's later work until e, as it is marked now, has passed.
func (s Stream) After(e Event) { cu.streamWaitEvent.must(uintptr(s), uintptr(e), 0) }
