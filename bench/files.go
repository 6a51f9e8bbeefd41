//go:build linux

package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/atomicfile"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	return cmp.Or(err, json.Unmarshal(text, into))
}

func writeJSON(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// readCSV takes a file that is gzipped or not.
func readCSV(path string) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if len(rows) < 2 {
		return nil, fmt.Errorf("%s has too few rows", path)
	}
	return rows, nil
}

// sampleSMILES takes them evenly from a list, or from a table's column smiles.
func sampleSMILES(path string, most int) (smiles []string, err error) {
	rows, err := readCSV(path)
	if err != nil {
		return nil, err
	}
	column := slices.Index(rows[0], "smiles")
	if column >= 0 {
		rows = rows[1:]
	}
	most = min(most, len(rows))
	for i := range most {
		smiles = append(smiles, rows[i*len(rows)/most][max(column, 0)])
	}
	return smiles, nil
}

// writeSMILES writes so many rows of SMILES. Their labels mean nothing, since speed and memory do not depend on them.
func writeSMILES(path string, rows int, smiles func(row int) string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		fmt.Fprintln(out, "smiles,y")
		for row := range rows {
			fmt.Fprintf(out, "%s,%d\n", smiles(row), row%2)
		}
		return out.Flush()
	})
}
