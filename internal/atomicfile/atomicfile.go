// Package atomicfile writes files so that a reader, even after a crash, finds
// either the whole old content or the whole new content.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const bufferBytes = 256 << 10

// Write replaces the file at path with what write produces. If anything fails,
// the old file is untouched. An error from write is returned as it is.
//
// An existing file keeps its permissions, and a symbolic link keeps pointing at
// the replaced file. Devices, pipes and open descriptors such as /dev/stdout
// cannot be replaced, so they are written directly.
func Write(path string, write func(io.Writer) error) error {
	out, err := open(path)
	if err != nil {
		return describe(path, err)
	}
	defer out.release()

	buffered := bufio.NewWriterSize(namedWriter{out, path}, bufferBytes)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return describe(path, out.commit())
}

// CheckWritable reports why [Write] could not start on path, so that a long job
// can fail before it does its work. It leaves the destination as it is.
func CheckWritable(path string) error {
	dest, err := locate(path)
	// Opening a pipe would wait for its reader, and closing it would end the reader's input.
	if err != nil || dest.stream {
		return describe(path, err)
	}
	trial, err := newReplacement(dest)
	if err != nil {
		return describe(path, err)
	}
	trial.release()
	return nil
}

// output takes the content. release must follow, whether or not commit did.
type output interface {
	io.Writer
	commit() error
	release()
}

func open(path string) (output, error) {
	dest, err := locate(path)
	switch {
	case err != nil:
		return nil, err
	case dest.stream:
		return openStream(dest)
	default:
		removeAbandoned(filepath.Dir(dest.path))
		return newReplacement(dest)
	}
}

// namedWriter reports failures under the destination's name.
type namedWriter struct {
	to   io.Writer
	path string
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	return n, describe(w.path, err)
}

// describe puts path in place of the temporary name, which means nothing to the user.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*os.LinkError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
