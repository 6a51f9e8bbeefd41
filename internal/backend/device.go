package backend

import (
	"fmt"
	"slices"
	"strings"
)

// Device is hardware on which backends can be opened.
type Device interface {
	// Check reports why the device cannot compute at a precision.
	Check(Precision) error
	// Open starts a backend at a precision that passed Check. With threads 0 it
	// may use all the cores that Go may.
	Open(threads int, p Precision) (Backend, error)
}

// Precision says how products are computed and activations stored. Weights, sums
// and statistics are float32 in all.
type Precision int

// The precisions.
const (
	F32  Precision = iota
	TF32           // products round their inputs to 11 significant bits
	BF16           // activations, their gradients and products' inputs have 8, in half the memory
)

var precisionNames = []string{F32: "f32", TF32: "tf32", BF16: "bf16"}

func (p Precision) String() string { return precisionNames[p] }

// MarshalText implements encoding.TextMarshaler.
func (p Precision) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Precision) UnmarshalText(text []byte) error {
	i := slices.Index(precisionNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("unknown precision %q; the precisions are %v", text, precisionNames)
	}
	*p = Precision(i)
	return nil
}

// Failure is the panic of an operation that the device could not carry out. No
// caller can mend one, so it unwinds to Recover and operations return no errors.
type Failure struct{ Err error }

// OutOfMemory is the error of a failed Alloc.
type OutOfMemory struct {
	Bytes int
	Cause error
}

func (e OutOfMemory) Error() string {
	return fmt.Sprintf("no memory for %d MB more (%v); try a smaller batch or model", e.Bytes/1e6, e.Cause)
}

// Recover, when deferred, turns a Failure into *err.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case Failure:
		*err = cause.Err
	default:
		panic(cause)
	}
}
