package serve

import (
	"math/bits"
	"sync"
)

// A server's live heap is small, so lists that were made afresh would have it collect at every large request.
var (
	spareBytes    pool[byte]
	spareFloat32s pool[float32]
	spareInt32s   pool[int32]
	spareNumbers  pool[float64]
	spareTexts    pool[string]
)

// pool keeps lists by the power of two of their capacity, so that a small request never holds a large one.
type pool[T any] [bits.UintSize]sync.Pool

// shortestKept is the length below which a new list is cheaper.
const shortestKept = 16

// get returns a list whose cells may hold anything.
func (p *pool[T]) get(length int) []T {
	if length < shortestKept {
		return make([]T, length)
	}
	class := bits.Len(uint(length - 1))
	if kept, ok := p[class].Get().(*[]T); ok {
		return (*kept)[:length]
	}
	return make([]T, length, 1<<class)
}

// put takes a list that nothing else refers to. One that is never put is simply collected.
func (p *pool[T]) put(list []T) {
	if cap(list) < shortestKept {
		return
	} else if texts, ok := any(list).([]string); ok {
		clear(texts[:cap(texts)]) // each may keep a whole request alive
	}
	p[bits.Len(uint(cap(list)))-1].Put(new(list))
}

// grow is slices.Grow, except that it puts the list that it replaces.
func (p *pool[T]) grow(list []T, more int) []T {
	if len(list)+more <= cap(list) {
		return list
	}
	defer p.put(list)
	return append(p.get(max(len(list)+more, 2*cap(list)))[:0], list...)
}

func (p *pool[T]) append(list []T, more ...T) []T { return append(p.grow(list, len(more)), more...) }
