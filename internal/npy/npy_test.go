package npy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

func contents[T Number](stored []byte) string {
	a, err := Open(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		return err.Error()
	}
	var values any
	if a.IsText() {
		values, err = a.Strings()
	} else {
		values, err = Read[T](a)
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(a.Shape, values)
}

func TestArraysThatNumPyWrote(t *testing.T) {
	cases := map[string]string{
		"np.array([True, False])":                         "[2] [1 0]",
		"np.array(7)":                                     "[] [7]",
		"np.zeros((0, 2))":                                "[0 2] []",
		"np.array([2**64 - 1], 'u8')":                     "[1] [1.8446744073709552e+19]",
		"np.array([2**-24, 65504, -np.inf, np.nan], 'e')": "[4] [5.960464477539063e-08 65504 -Inf NaN]",
		"np.array(['é', '007'], '>U3')":                   "[2] [é 007]",
		"np.array(b'csr')":                                "[] [csr]",
		"np.array([{}])":                                  ErrPickled.Error(),
		"np.array([1j])":                                  "its type c16 is not read; save it as integers, floats or text",
		"np.zeros(2, 'i4,f4')":                            "it holds records with named fields; save a plain array instead",
		"np.arange(70000.)":                               fmt.Sprint([]int{70000}, countTo(70000)),
	}
	for _, typ := range strings.Fields("i1 <i2 >i2 <i4 >i4 <i8 <f2 >f2 <f4 >f4 <f8 >f8") {
		for _, order := range "CF" {
			cases[fmt.Sprintf("np.array([[1, -2, 3], [-128, 0, 127]], '%s', order='%c')", typ, order)] = "[2 3] [1 -2 3 -128 0 127]"
		}
	}
	dir, script := t.TempDir(), "import numpy as np\n"
	var arrays []string
	for array := range cases {
		script += fmt.Sprintf("np.lib.format.write_array(open('%d', 'wb'), %s, version=(%d, 0))\n", len(arrays), array, 1+len(arrays)%3)
		arrays = append(arrays, array)
	}
	python := exec.Command(testenv.Python(t), "-c", script)
	python.Dir = dir
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i, array := range arrays {
		stored, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i)))
		if got := contents[float64](stored); err != nil || got != cases[array] {
			t.Errorf("%s: got %.200s, %v; want %.200s", array, got, err, cases[array])
		}
	}
}

func countTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func file(descr, shape, data string) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, data)
}

func TestHeadersThatOnlyOtherProgramsWrite(t *testing.T) {
	if got := contents[int32](bytes.ReplaceAll(file("u1", "2,", "\x07\x08"), []byte("'"), []byte(`"`))); got != "[2] [7 8]" {
		t.Errorf("got %s", got)
	}
}

func TestBadArrays(t *testing.T) {
	for want, stored := range map[string][]byte{
		"needs 4000000000000 bytes, but it holds 4": file("<i4", "1000000000000,", "1234"),
		"needs 18446744073709551616 bytes":          file("|i1", "4294967296, 4294967296", ""),
		"element 0 is not a whole number":           file("<f2", "1,", "\x00\x38"),
		"element 1 is not a whole number, or is to": file("<u4", "2,", "\xff\xff\xff\x7f\x00\x00\x00\x80"),
		"not a NumPy array":                         []byte("0,1\n1,2\n2,3\n"),
	} {
		if got := contents[int32](stored); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(file("<i2", "2, 1", "1234"))
	f.Add(file(">U1", "", "1234"))
	f.Add(bytes.Replace(file(">f2", "2, 2", "\x3c\x00\x40\x00\x42\x00\x44\x00"), []byte("False"), []byte("True "), 1))
	f.Add(file("|S2", "0,", ""))
	f.Fuzz(func(t *testing.T, stored []byte) {
		a, err := Open(bytes.NewReader(stored), int64(len(stored)))
		if err != nil {
			return
		}
		cells := 1
		for _, size := range a.Shape {
			cells *= size
		}
		if texts, err := a.Strings(); a.Len() != cells || cells > len(stored) || err == nil && len(texts) != cells {
			t.Errorf("%d bytes give the shape %v, %d elements and %d values", len(stored), a.Shape, a.Len(), len(texts))
		}
	})
}
