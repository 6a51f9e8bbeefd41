// Package npy streams the arrays that NumPy saves, converting their elements as
// it goes. It trusts no size that a header claims, and never unpickles.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Array is an array whose header has been read. Its elements can be read once.
type Array struct {
	Shape []int
	// Kind is NumPy's letter: b for booleans, i and u for integers, f for floats, S and U for text.
	Kind byte

	elements, elementBytes int
	bigEndian, fortran     bool
	data                   io.Reader
}

// ErrPickled is the error for an array of Python objects.
var ErrPickled = errors.New("it holds pickled Python objects, which are not read, since a pickle can run any code; save plain numeric arrays instead")

var (
	errHeader      = errors.New("not a NumPy array, or one with a damaged header")
	descrField     = regexp.MustCompile(`'descr':\s*'([<>|=]?)(\w)(\d*)[^']*'`)
	orderField     = regexp.MustCompile(`'fortran_order':\s*(True|False)`)
	shapeField     = regexp.MustCompile(`'shape':\s*\(([\d\sL,]*)\)`)
	sizesOfKind    = map[byte]string{'b': "1", 'i': "1248", 'u': "1248", 'f': "248"}
	characterBytes = map[byte]int{'S': 1, 'U': 4}
)

// Open reads the header of an array, and checks it against the size of the file.
func Open(r io.Reader, size int64) (*Array, error) {
	header, offset, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	header = strings.ReplaceAll(header, `"`, "'") // it may be any literal of Python's
	descr, order, shape := descrField.FindStringSubmatch(header), orderField.FindStringSubmatch(header), shapeField.FindStringSubmatch(header)
	switch {
	case order == nil || shape == nil:
		return nil, errHeader
	case descr == nil:
		return nil, errors.New("it holds records with named fields; save a plain array instead")
	}
	a := &Array{Kind: descr[2][0], bigEndian: descr[1] == ">", fortran: order[1] == "True", data: r}
	if err := a.setElementBytes(descr[3]); err != nil {
		return nil, err
	}
	claimed := 1.0 // cannot overflow, and is exact for any file that there can be
	for _, word := range strings.FieldsFunc(shape[1], func(c rune) bool { return c < '0' || c > '9' }) {
		n, err := strconv.ParseInt(word, 10, 48)
		if err != nil {
			return nil, errHeader
		}
		a.Shape, claimed = append(a.Shape, int(n)), claimed*float64(n)
	}
	if needed := claimed * float64(a.elementBytes); needed != float64(size-offset) {
		return nil, fmt.Errorf("the file is cut off or damaged: its shape %v needs %.0f bytes, but it holds %d", a.Shape, needed, size-offset)
	}
	if a.elements = int(claimed); a.fortran && len(a.Shape) > 2 {
		return nil, errors.New("it has more than two dimensions")
	}
	return a, nil
}

// Header returns all that comes before the elements of an array, whose kind is such as "<f4".
func Header(kind string, shape ...int) string {
	sizes := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		sizes += ","
	}
	// The header's length, 118, makes the values begin at byte 128.
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", kind, sizes))
}

// readHeader returns the header's text, and the offset of the first element.
func readHeader(r io.Reader) (text string, offset int64, err error) {
	const magic, maxHeaderBytes = "\x93NUMPY", 1 << 16
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:len(magic)]) != magic {
		return "", 0, errHeader
	}
	if offset = 10; start[len(magic)] > 1 { // later versions give the length in four bytes, not two
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return "", 0, errHeader
		}
		offset = 12
	}
	header := make([]byte, min(binary.LittleEndian.Uint32(start[8:]), maxHeaderBytes))
	if _, err := io.ReadFull(r, header); err != nil {
		return "", 0, errHeader
	}
	return string(header), offset + int64(len(header)), nil
}

func (a *Array) setElementBytes(digits string) error {
	n, err := strconv.ParseInt(digits, 10, 20)
	switch a.elementBytes = int(n); {
	case a.Kind == 'O':
		return ErrPickled
	case err != nil || n == 0 || !a.IsText() && (n > 8 || !strings.Contains(sizesOfKind[a.Kind], digits)):
		return fmt.Errorf("its type %c%s is not read; save it as integers, floats or text", a.Kind, digits)
	case a.IsText():
		a.elementBytes *= characterBytes[a.Kind]
	}
	return nil
}

// IsText reports whether the elements are strings.
func (a *Array) IsText() bool { return characterBytes[a.Kind] > 0 }

// Len returns the number of elements.
func (a *Array) Len() int { return a.elements }
