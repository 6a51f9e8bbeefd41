// Package native calls functions in shared libraries, with no cgo. It works on
// Linux, unless the build tag "static" leaves it out.
package native

import (
	"errors"
	"fmt"
)

// ErrUnsupported is Load's error in a build that cannot load libraries.
var ErrUnsupported = errors.New("this build cannot load libraries; use one for Linux, made without the tag \"static\"")

// Library is a loaded shared library.
type Library struct {
	Name    string
	handle  uintptr
	missing error
}

// Load opens the first of the names that the system's loader finds, or returns the first one's error.
func Load(names ...string) (*Library, error) { return load(names, false) }

// LoadGlobal is Load for a library whose symbols later ones need.
func LoadGlobal(names ...string) (*Library, error) { return load(names, true) }

func load(names []string, global bool) (*Library, error) {
	var first error
	for _, name := range names {
		handle, err := open(name, global)
		if err == nil {
			return &Library{Name: name, handle: handle}, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// CString returns text as C reads it.
func CString(text string) *byte { return &append([]byte(text), 0)[0] }

// Function is a C function whose arguments are integers or pointers.
type Function struct {
	Name    string
	address uintptr
}

// Function looks a name up. Check Missing before calling any.
func (l *Library) Function(name string) Function {
	address, err := find(l.handle, name)
	if err != nil && l.missing == nil {
		l.missing = fmt.Errorf("%s has no %s", l.Name, name)
	}
	return Function{name, address}
}

// Address returns where an object lies, or 0 if the library has none of the name.
func (l *Library) Address(name string) uintptr {
	address, _ := find(l.handle, name)
	return address
}

// Missing reports the first name that Function did not find.
func (l *Library) Missing() error { return l.missing }

// Call returns the function's result, which must be a C int.
//
//go:uintptrescapes
func (f Function) Call(args ...uintptr) int { return int(int32(call(f.address, args))) }
