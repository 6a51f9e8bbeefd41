//go:build linux

package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/cache"
)

// readers sets the reading of gzipped folders beside the program gzip, which only unpacks them.
func (c *wideCommand) readers() error {
	if err := os.Setenv(cache.FolderVariable, "off"); err != nil {
		return err
	}
	for _, name := range []string{"graphs/ogbg_molhiv", "graphs/pystdlib_code", "nodes/arxiv-tape", "nodes/coauthor-cs", "nodes/facebook"} {
		path := filepath.Join(c.Data, name)
		files, err := filepath.Glob(filepath.Join(path, "raw", "*.gz"))
		limit := times(3, func() {
			_, _, failure := output(append([]string{"gzip", "--test"}, files...)...)
			err = cmp.Or(err, failure)
		})
		ours := times(3, func() { err = cmp.Or(err, readAny(path)) })
		if err != nil {
			return err
		}
		c.note(gap{"read " + filepath.Base(name), "gzip", limit[0].Seconds() / ours[0].Seconds(), limitBar})
	}
	return nil
}

func readAny(path string) (err error) {
	if dataset.HoldsNodes(path) {
		_, err = dataset.ReadNodes(context.Background(), path, dataset.NodeOptions{})
	} else {
		_, err = dataset.Read(context.Background(), path, dataset.Options{})
	}
	return err
}

// start times whole commands that have next to nothing to do.
func (c *wideCommand) start() error {
	const mostSeconds = 0.030
	model, row := filepath.Join(c.dir, "esol"), filepath.Join(c.dir, "one.csv")
	_, _, err := output(c.Program, "train", filepath.Join(c.Data, "molecules/split/esol.csv"), "--epochs", "1", "-o", model)
	err = cmp.Or(err, os.WriteFile(row, []byte("smiles\nCC(=O)Oc1ccccc1C(=O)O\n"), 0o600))
	for name, args := range map[string][]string{"predict one row": {"predict", model, row}, "inspect a model": {"inspect", model}} {
		took := median(21, func() { _, _, failure := output(append([]string{c.Program}, args...)...); err = cmp.Or(err, failure) })
		c.note(gap{name + ", from start to exit", "30 ms", mostSeconds / took.Seconds(), 1})
	}
	return err
}
