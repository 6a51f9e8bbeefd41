//go:build !linux || !(amd64 || arm64) || static

package native

func open(string, bool) (uintptr, error)    { return 0, ErrUnsupported }
func find(uintptr, string) (uintptr, error) { return 0, ErrUnsupported }
func call(uintptr, []uintptr) uintptr       { panic(ErrUnsupported) }
