package dataset

import (
	"archive/zip"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// Read loads an OGB graph dataset or a TU dataset from a folder or a zip file.
func Read(path string, opts Options) (*Dataset, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return readFolder(folder{fsys: os.DirFS(path), origin: path, dir: "."}, opts)
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		if strings.HasSuffix(strings.ToLower(path), ".zip") {
			return nil, fmt.Errorf("%s: the zip file is unreadable, damaged or cut off: %w", path, err)
		}
		return nil, fmt.Errorf("%s: not a dataset; give a folder or zip file in OGB's or TU's layout", path)
	}
	defer closeInput(archive)
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	return readFolder(folder{fsys: archive, origin: path, dir: ".", zipBytes: info.Size()}, opts)
}

// readFolder reads the dataset in top, looking through folders that only wrap it.
func readFolder(top folder, opts Options) (*Dataset, error) {
	const maxWrappers = 3
	at := top
	for range maxWrappers + 1 {
		folders, files, err := at.list()
		if err != nil {
			return nil, err
		}
		d, err := readIfDataset(at, folders, files, opts)
		if err != nil {
			return nil, err
		}
		if d != nil {
			d.Path, d.Directed = top.origin, opts.Directed
			return d, nil
		}
		if len(folders) != 1 {
			break
		}
		at = at.sub(folders[0])
	}
	return nil, fmt.Errorf("%s: not a dataset: it holds neither OGB's raw/edge.csv.gz nor TU's NAME_A.txt", top.path())
}

// readIfDataset returns nil and no error if at is not itself a dataset.
func readIfDataset(at folder, folders, files []string, opts Options) (*Dataset, error) {
	if slices.ContainsFunc(files, isTUFile) {
		return readTU(at, files, opts)
	}
	if slices.Contains(folders, "raw") {
		_, rawFiles, err := at.sub("raw").list()
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(rawFiles, isTUFile):
			return readTU(at.sub("raw"), rawFiles, opts)
		case slices.ContainsFunc(rawFiles, isOGBFile):
			return readOGB(at, opts)
		}
	}
	if slices.ContainsFunc(files, isOGBFile) {
		return nil, fmt.Errorf("%s: OGB's files belong in a folder named raw; give the folder that contains raw", at.path())
	}
	return nil, nil
}

// concurrently runs every task to its end and returns the error of the first
// one listed that failed, so that the message does not depend on timing.
func concurrently(tasks ...func() error) error {
	errs := make([]error, len(tasks))
	var group sync.WaitGroup
	for i, task := range tasks {
		group.Go(func() { errs[i] = task() })
	}
	group.Wait()
	return cmp.Or(errs...)
}
