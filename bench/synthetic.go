//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/graphfold/graphfold/internal/ogbwriter"
)

type syntheticCommand struct {
	Kind  string   `arg:"" help:"The benchmark to imitate, such as ppa."`
	Dir   string   `arg:"" help:"A new folder."`
	Scale float64  `default:"1" help:"The share of the benchmark's size."`
	From  []string `help:"Real data to grow from: files of SMILES for molpcba, or syntax trees for code2."`
	Seed  uint64   `default:"1"`
}

var generators = map[string]func(*syntheticCommand) error{
	"molpcba":  (*syntheticCommand).molpcba,
	"code2":    (*syntheticCommand).code2,
	"ppa":      (*syntheticCommand).ppa,
	"reddit":   (*syntheticCommand).reddit,
	"amazon2m": (*syntheticCommand).amazon2M,
}

func (c *syntheticCommand) Run() error {
	generate := generators[c.Kind]
	if generate == nil || !(c.Scale > 0) {
		return fmt.Errorf("give a positive scale, and one of the kinds %q", slices.Sorted(maps.Keys(generators)))
	}
	if err := cmp.Or(ogbwriter.CheckFree(c.Dir), os.MkdirAll(c.Dir, 0o777)); err != nil {
		return err
	}
	return generate(c)
}

func (c *syntheticCommand) scaled(count int) int { return int(math.Ceil(c.Scale * float64(count))) }

// texts holds a stretch of some files, by their paths in the folder less ".csv.gz".
type texts map[string]*bytes.Buffer

func (t texts) file(name string) *bytes.Buffer {
	if t[name] == nil {
		t[name] = new(bytes.Buffer)
	}
	return t[name]
}

func writeInts[T int | int32](to *bytes.Buffer, row ...T) {
	line := to.AvailableBuffer()
	for _, n := range row {
		line = append(strconv.AppendInt(line, int64(n), 10), ',')
	}
	line[len(line)-1] = '\n'
	to.Write(line)
}

func writeRows(to *bytes.Buffer, cells []int32, width int) {
	for row := range slices.Chunk(cells, width) {
		writeInts(to, row...)
	}
}

// writeItems has all cores write the rows of the items, so many to a part. Each part has a
// generator of its own and is a member of the gzip files, so the cores do not affect the result.
func (c *syntheticCommand) writeItems(items, perPart int, write func(to texts, item int, rng *rand.Rand)) (err error) {
	type worker struct {
		plain, packed texts
		packer        *gzip.Writer
	}
	workers := make([]worker, runtime.GOMAXPROCS(0))
	for i := range workers {
		packer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
		workers[i] = worker{texts{}, texts{}, packer}
	}
	for round := 0; round < items && err == nil; round += len(workers) * perPart {
		var all sync.WaitGroup
		for i, w := range workers {
			all.Go(func() {
				first := round + i*perPart
				rng := rand.New(rand.NewPCG(c.Seed, uint64(first)))
				for item := first; item < min(first+perPart, items); item++ {
					write(w.plain, item, rng)
				}
				for name, text := range w.plain {
					if text.Len() > 0 {
						w.packer.Reset(w.packed.file(name))
						_, _ = text.WriteTo(w.packer)
						_ = w.packer.Close() // a buffer cannot fail
					}
				}
			})
		}
		all.Wait()
		for _, w := range workers {
			for name, packed := range w.packed {
				err = cmp.Or(err, appendFile(filepath.Join(c.Dir, name+".csv.gz"), packed))
			}
		}
	}
	return err
}

func appendFile(path string, content *bytes.Buffer) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	return errors.Join(err, file.Close())
}

var splitParts = [3]string{"train", "valid", "test"}

// partOf puts the first items in train, in the proportion that the first of the published counts says, and so on.
func partOf(item, items int, published [3]int) (part int) {
	for place := item * (published[0] + published[1] + published[2]) / items; place >= published[part]; part++ {
		place -= published[part]
	}
	return part
}

func writeSplit(to texts, name string, item, items int, published [3]int) {
	writeInts(to.file("split/"+name+"/"+splitParts[partOf(item, items, published)]), item)
}
