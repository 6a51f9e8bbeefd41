package dataset

import (
	"bufio"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// FuzzRead replaces one file of a good dataset. Whatever is accepted must be whole.
func FuzzRead(f *testing.F) {
	ogb := smallOGB.with(tree{"mapping/mol.csv": "y,smiles\n1,C\n0,\"N\"\n0,O\n1,S\n"})
	all := ogb.with(smallTU)
	names := slices.Sorted(maps.Keys(all))
	for i, name := range names {
		f.Add(uint8(i), all[name], false)
	}
	f.Fuzz(func(t *testing.T, which uint8, content string, directed bool) {
		name, base := names[int(which)%len(names)], ogb
		if _, ok := smallTU[name]; ok {
			base = smallTU
		}
		d, err := base.with(tree{name: content}).read(Options{Directed: directed})
		if err != nil {
			wantError(t, err, "data/")
			return
		}
		checkWhole(t, d)
	})
}

func checkWhole(t *testing.T, d *Dataset) {
	s := d.Graphs
	describeAll(s) // follows every kind and offset
	for g := range s.Len() {
		for _, source := range s.Source[s.InStart[s.NodeStart[g]]:][:s.Edges(g)] {
			if source < 0 || int(source) >= s.Nodes(g) {
				t.Fatalf("graph %d has an edge from node %d", g, source)
			}
		}
	}
	equal(t, "labels", len(d.Labels.Values), s.Len()*len(d.Labels.Names))
	for _, column := range d.Columns {
		equal(t, "cells", len(column.Cells), s.Len())
	}
	checkPartition(t, RandomSplit(d.Labels, s.Len(), 1), s.Len())
}

// FuzzNumbers holds the scanner's short cuts to strconv's results.
func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"0,12,007", "1.5, -2e3 ,+4", "9007199254740993,99999999999999999999", `"1",,x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		s := rowScanner{text: []byte(line), separator: ','}
		got, err := s.numbers()
		var want []float64
		for cell := range strings.SplitSeq(line, ",") {
			x, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
			if inRange := x > -1e38 && x < 1e38; err != nil || !inRange || len(want) == maxColumns || strings.ContainsAny(cell, "_xX") { // 1_0 and 0x1p3 are only Go's
				return
			}
			want = append(want, x)
		}
		check(t, err)
		equal(t, "numbers", got, want)
	})
}

// FuzzWholeRows holds the rows that are parsed with their line to those parsed after it.
func FuzzWholeRows(f *testing.F) {
	for _, seed := range []string{"1, 22\n333,4444\r\n99999999, 00000007\n123456789,1\n1.5,2\n3,\n", "7\n80\r\n\n-1\n9:\n", "1 2\n3  4\n5\t6\n", "1;2;\n3;4\n"} {
		f.Add(seed + seed + seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := rowScanner{blocks: bufio.NewScanner(strings.NewReader(text))}
		s.blocks.Split(wholeLines)
		for lines := strings.Split(text, "\n"); s.nextLine(); {
			got, _ := s.numbers()
			if s.parsed {
				plain := rowScanner{text: []byte(strings.TrimSuffix(lines[s.line-1], "\r")), separator: s.separator, columns: s.columns}
				want, err := plain.numbers()
				check(t, err)
				equal(t, "line", string(s.text), string(plain.text))
				equal(t, "numbers", got, want)
			}
		}
	})
}
