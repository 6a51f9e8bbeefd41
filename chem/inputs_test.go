package chem_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"flag"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/internal/testenv"
)

var scale = flag.Int("scale", 1, "compare so many times the usual sample with RDKit; 0 means every molecule")

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func readData(tb testing.TB, name string) []byte {
	tb.Helper()
	data := readFile(tb, testenv.Data(tb, "molecules/"+name))
	if strings.HasSuffix(name, ".gz") {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		check(tb, err)
		data, err = io.ReadAll(unzipped)
		check(tb, err)
	}
	return data
}

// readSMILES returns a table's smiles column, or the lines of a list.
func readSMILES(tb testing.TB, name string) (all []string) {
	tb.Helper()
	data := readData(tb, name)
	if !strings.Contains(name, ".csv") {
		return lines(data)
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	check(tb, err)
	column := slices.Index(rows[0], "smiles")
	for _, row := range rows[1:] {
		all = append(all, row[column])
	}
	return all
}

// sample takes about so many, evenly spread; a tenth as many under -short.
func sample(all []string, usual int) (some []string) {
	want := usual * *scale
	if testing.Short() {
		want /= 10
	}
	if *scale == 0 || want >= len(all) {
		return all
	}
	for i := range want {
		some = append(some, all[i*len(all)/want])
	}
	return some
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	check(tb, err)
	return data
}

func lines(text []byte) []string { return strings.Split(strings.TrimSpace(string(text)), "\n") }

func sdfRecords(tb testing.TB, source io.Reader) iter.Seq[*chem.Record] {
	return func(yield func(*chem.Record) bool) {
		for reader := chem.NewSDFReader(source); ; {
			record, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return
			}
			if check(tb, err); !yield(record) {
				return
			}
		}
	}
}

func molBlocks(tb testing.TB, file []byte) (blocks []string) {
	for record := range sdfRecords(tb, bytes.NewReader(file)) {
		blocks = append(blocks, string(record.MolBlock))
	}
	return blocks
}

// reader takes text of several lines for a MOL block.
func reader(p *chem.Parser, text string) func([]byte) (*chem.Molecule, error) {
	if strings.Count(text, "\n") > 3 {
		return p.MolBlock
	}
	return p.SMILES
}

func parse(p *chem.Parser, text string) (*chem.Molecule, error) { return reader(p, text)([]byte(text)) }
