package tensorfile

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func readPair(t *testing.T, dtype, bytes string) File {
	f, err := ReadForeign(holding(t, oneTensor(dtype, "[1,2]", fmt.Sprintf("[0,%d]", len(bytes)), 0)+bytes))
	must(t, err)
	return f
}

func TestForeignTypesAreWidened(t *testing.T) {
	for _, c := range []struct {
		dtype, bytes string
		want         []float32
	}{
		{"F16", "\x00\xc1\xff\x7b", []float32{-2.5, 65504}},
		{"F16", "\x01\x80\x00\x7c", []float32{-0x1p-24, float32(math.Inf(1))}},
		{"BF16", "\x20\xc0\x80\x3f", []float32{-2.5, 1}},
		{"F64", "\x00\x00\x00\x00\x00\x00\x04\xc0\x9a\x99\x99\x99\x99\x99\xb9\x3f", []float32{-2.5, 0.1}},
	} {
		if got := readPair(t, c.dtype, c.bytes).Tensors["w"].Data; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.dtype, got, c.want)
		}
	}
	for dtype, bytes := range map[string]string{"I8": "\xfe\x07", "I16": "\xfe\xff\x07\x00", "I32": "\xfe\xff\xff\xff\x07\x00\x00\x00"} {
		if got := readPair(t, dtype, bytes).Integers["w"].Data; !slices.Equal(got, []int64{-2, 7}) {
			t.Errorf("%s: got %v", dtype, got)
		}
	}
}

func TestAForeignListOfBytesHoldsIntegers(t *testing.T) {
	f, err := ReadForeign(holding(t, oneTensor("U8", "[2]", "[0,2]", 0)+"\xfe\x07"))
	if got := f.Integers["w"].Data; err != nil || !slices.Equal(got, []int64{254, 7}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestForeignFilesHoldIntegers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	want := File{
		Metadata: map[string]string{"format": "pt"}, Tensors: map[string]Tensor{"a": {[]int{1}, []float32{3}}},
		Integers: map[string]Integers{"b": {[]int{}, []int64{1<<53 + 1}}},
	}
	if Write(path, want) == nil {
		t.Error("Write took integers, which its checksum leaves out")
	}
	must(t, WriteForeign(path, want))
	if got, err := ReadForeign(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Read(path); !errors.Is(err, errNoChecksum) {
		t.Errorf("got %v", err)
	}
}
