package screen

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/internal/npy"
	"github.com/graphfold/graphfold/model"
)

// VectorFile writes the vectors of a stream as a NumPy array. Its header counts the rows, so they wait in a temporary file.
type VectorFile struct {
	path        string
	spool       *os.File
	rows, width int
}

// NewVectorFile leaves the file at the path as it is until Save.
func NewVectorFile(path string) (*VectorFile, error) {
	folder := filepath.Dir(path) // the system's own may be small, or in memory
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		folder = ""
	}
	spool, err := os.CreateTemp(folder, ".graphfold-vectors-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(spool.Name()) // where that works on an open file, not even a crash leaves it behind
	return &VectorFile{path: path, spool: spool}, nil
}

// Write adds a part's vectors.
func (f *VectorFile) Write(p *model.Predictions) error {
	if p.VectorWidth == 0 {
		return errors.New("these predictions have no embeddings")
	}
	f.rows, f.width = f.rows+len(p.Errors), p.VectorWidth
	return binary.Write(f.spool, binary.LittleEndian, p.Vectors)
}

// Save writes the array, whole or not at all.
func (f *VectorFile) Save() error {
	return atomicfile.Write(f.path, func(w io.Writer) error {
		if _, err := io.WriteString(w, npy.Header("<f4", f.rows, f.width)); err != nil {
			return err
		}
		_, err := io.Copy(w, io.NewSectionReader(f.spool, 0, 4*int64(f.rows)*int64(f.width)))
		return err
	})
}

// Close drops the temporary file.
func (f *VectorFile) Close() {
	f.spool.Close()
	os.Remove(f.spool.Name())
}
