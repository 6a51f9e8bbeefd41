package dataset

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/table"
)

// Read loads an OGB graph dataset or a TU dataset from a folder or a zip file. If ctx ends, it stops with that error.
func Read(ctx context.Context, path string, opts Options) (*Dataset, error) {
	top, release, err := openFolder(ctx, path)
	if errors.Is(err, errNoFolder) {
		return nil, fmt.Errorf("%s: not a dataset; give a folder or zip file in OGB's or TU's layout", path)
	} else if err != nil {
		return nil, err
	}
	defer release()
	d, err := readFolder(top, opts)
	if ctx.Err() != nil { // which is no fault of the file that was being read
		return nil, ctx.Err()
	}
	return d, err
}

var errNoFolder = errors.New("neither a folder nor a zip file")

// openFolder opens a folder or a zip file, which can be read until release is called.
func openFolder(ctx context.Context, path string) (top folder, release func(), err error) {
	info, err := os.Stat(path)
	if err != nil {
		return folder{}, nil, err
	}
	if info.IsDir() {
		return diskFolder(ctx, path), func() {}, nil
	}
	if !info.Mode().IsRegular() { // a pipe, which a look would drain
		return folder{}, nil, errNoFolder
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		if extension := table.Extension(path); extension == ".zip" || extension == ".npz" {
			return folder{}, nil, damagedZip(path, err)
		}
		return folder{}, nil, errNoFolder
	}
	return folder{ctx: ctx}.unzip(&archive.Reader, path, info.Size()), func() { closeInput(archive) }, nil
}

// unwrapFolder calls look on top, and then on each folder that the last only wraps, until it finds something.
func unwrapFolder[T any](top folder, look func(at folder, folders, files []string) (*T, error)) (*T, error) {
	const maxWrappers = 3
	at := top
	for range maxWrappers + 1 {
		folders, files, err := at.list()
		if err != nil {
			return nil, err
		}
		if found, err := look(at, folders, files); found != nil || err != nil {
			return found, err
		}
		if len(folders) != 1 {
			break
		}
		at = at.sub(folders[0])
	}
	return nil, nil
}

// readFolder reads the dataset in top, looking through folders that only wrap it.
func readFolder(top folder, opts Options) (*Dataset, error) {
	d, err := unwrapFolder(top, func(at folder, folders, files []string) (*Dataset, error) {
		return readIfDataset(at, folders, files, opts)
	})
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, fmt.Errorf("%s: not a dataset: it holds neither OGB's raw/edge.csv.gz nor TU's NAME_A.txt, nor one large graph such as nodes.csv with edges.csv. For molecules, give the table or SD file itself", top.path())
	}
	d.Path, d.Directed = top.origin, opts.Directed
	return d, nil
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
