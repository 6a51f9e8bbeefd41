package cache

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// memoSlots bounds the results that an entry keeps under one name, such as one for each split.
const memoSlots = 8

// Remember returns what compute does, which must follow from the inputs alone and suit encoding/gob. If the inputs hold
// arrays of an entry, the result is kept beside that, which spares later runs a pass over them. The name is a lower-case word.
func Remember[T any](name string, compute func() T, inputs ...any) T {
	var question digest
	if question.add(reflect.ValueOf(inputs)); question.entry == nil {
		return compute()
	}
	asked := question.sum()
	path := fmt.Sprintf("%s.%s%d%s", strings.TrimSuffix(question.entry.inUse.Path(), entrySuffix), name, asked%memoSlots, memoSuffix)
	var kept memo[T]
	if content, err := os.ReadFile(path); err == nil && unseal(content, &kept) == nil && kept.Asked == asked {
		return kept.Result
	}
	result := compute()
	if content, err := seal(memo[T]{asked, result}); err == nil {
		_ = os.WriteFile(path, content, 0o600) // one that is torn or missing is computed again
	}
	return result
}

type memo[T any] struct {
	Asked  uint64
	Result T
}

// digest identifies a value. A mapped array goes by its place, and is not read.
type digest struct {
	entry *Entry
	parts [][]byte
}

func (d *digest) add(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		d.add(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			d.add(v.Field(i))
		}
	case reflect.Slice:
		d.parts = append(d.parts, fmt.Append(nil, v.Len(), ":"))
		if kind := v.Type().Elem().Kind(); kind <= reflect.Float64 {
			d.addBytes(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size())))
			return
		}
		for i := range v.Len() {
			d.add(v.Index(i))
		}
	default:
		d.parts = append(d.parts, fmt.Appendf(nil, "%#v,", v))
	}
}

func (d *digest) addBytes(b []byte) {
	address := func(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
	opened.Lock()
	defer opened.Unlock()
	for _, e := range opened.entries {
		if offset := address(b) - address(e.content); len(b) > 0 && offset < uintptr(len(e.content)) && (d.entry == nil || d.entry == e) {
			d.entry, b = e, fmt.Append(nil, "@", offset, ",")
			break
		}
	}
	d.parts = append(d.parts, b)
}

func (d *digest) sum() uint64 {
	h := xxh3.New()
	for _, part := range d.parts {
		_, _ = h.Write(part)
	}
	return h.Sum64()
}
