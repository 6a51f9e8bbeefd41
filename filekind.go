package graphfold

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
)

// FileKind is what a file holds, in the words of a message.
type FileKind string

// The kinds of file that the commands write.
const (
	ModelFile       FileKind = "a model"
	BundleFile      FileKind = "a bundle"
	WeightsFile     FileKind = "PyTorch's weights"
	ArrayFile       FileKind = "a NumPy array"
	PageFile        FileKind = "an HTML page"
	PredictionsFile FileKind = "predictions"
)

// kindAt goes by the first bytes of a file. It returns "" if there is nothing to lose: no file, an empty one, or a device.
func kindAt(path string) FileKind {
	const other = "other data"
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return other
	}
	defer func() { _ = file.Close() }()
	if metadata, err := tensorfile.Metadata(file, info.Size()); err == nil {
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
	const mostHeaderBytes = 16 << 20
	text := bufio.NewReader(io.NewSectionReader(file, 0, mostHeaderBytes))
	switch top, _ := text.Peek(16); { // a shorter file is none of these
	case bytes.HasPrefix(top, []byte("\x93NUMPY")):
		return ArrayFile
	case bytes.HasPrefix(bytes.ToLower(top), []byte("<!doctype html")):
		return PageFile
	}
	header, err := csv.NewReader(text).Read()
	if err == nil && header[len(header)-1] == "error" && slices.ContainsFunc(header, func(name string) bool { return strings.HasPrefix(name, "pred_") }) {
		return PredictionsFile
	}
	return other
}
