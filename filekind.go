package graphfold

import (
	"bytes"
	"os"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
)

// FileKind is what a file holds, in the words of a message.
type FileKind string

// The kinds of file that the commands write.
const (
	ModelFile   FileKind = "a model"
	BundleFile  FileKind = "a bundle"
	WeightsFile FileKind = "PyTorch's weights"
	ArrayFile   FileKind = "a NumPy array"
	PageFile    FileKind = "an HTML page"
	TextFile    FileKind = "text"
)

// kindOf goes by the first bytes of a file of the given size.
func kindOf(file *os.File, size int64) FileKind {
	if metadata, err := tensorfile.Metadata(file, size); err == nil {
		switch metadata["format"] {
		case model.ModelFormat:
			return ModelFile
		case model.CheckpointFormat:
			return "an unfinished run"
		case model.BundleFormat:
			return BundleFile
		}
		return WeightsFile
	}
	top := make([]byte, min(size, 512))
	switch _, err := file.ReadAt(top, 0); {
	case bytes.HasPrefix(top, []byte("\x93NUMPY")):
		return ArrayFile
	case bytes.HasPrefix(bytes.ToLower(top), []byte("<!doctype html")):
		return PageFile
	case err == nil && bytes.IndexByte(top, 0) < 0:
		return TextFile
	}
	return "other data"
}
