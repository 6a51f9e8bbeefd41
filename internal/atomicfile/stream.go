package atomicfile

import "os"

// stream is a destination that is written in place.
type stream struct {
	*os.File
	borrowed bool // it is the process's own output, and stays open
}

func openStream(dest destination) (output, error) {
	// Reopening a standard stream would give it a second position, and the two would overwrite each other.
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := standard.Stat(); err == nil && os.SameFile(info, dest.existing) {
			return stream{File: standard, borrowed: true}, nil
		}
	}
	file, err := os.OpenFile(dest.path, os.O_WRONLY|os.O_APPEND, 0)
	return stream{File: file}, err
}

func (s stream) commit() error {
	if s.borrowed {
		return nil
	}
	return s.Close()
}

func (s stream) release() { _ = s.commit() }
