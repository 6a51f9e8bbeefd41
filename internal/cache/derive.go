package cache

import (
	"context"
	"fmt"
	"reflect"
)

// Derive is Remember for arrays, which go into an entry of their own. That is valid for as long as the
// entry whose arrays the inputs hold. If they hold none, the new arrays stay on the heap.
func Derive(name string, build func(*Writer), inputs ...any) (*Entry, error) {
	var question digest
	var p *place
	if question.add(reflect.ValueOf(inputs)); question.entry != nil {
		p = new(*question.entry.place.Load())
		p.key = hash(fmt.Sprint(p.key, name, question.sum()))
	}
	_, e, err := load(context.Background(), p, func(w *Writer) (bool, error) { build(w); return true, nil })
	return e, err
}
