package dataset

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

func TestPublishedCounts(t *testing.T) {
	// Graphs, nodes and directed edges, then code and float columns of nodes and of edges.
	for name, want := range map[string][7]int{
		"graphs/ogbg_molhiv": {41127, 1049163, 2259376, 9, 0, 3, 0},
		"tu/MUTAG":           {188, 3371, 7442, 1, 0, 1, 0},
		"tu/PROTEINS.zip":    {1113, 43471, 162088, 1, 1, 0, 0},
		"tu/ENZYMES.zip":     {600, 19580, 74564, 1, 18, 0, 0},
		"tu/IMDB-BINARY.zip": {1000, 19773, 193062, 0, 0, 0, 0},
		"tu/BZR_MD.zip":      {306, 6519, 137734, 1, 0, 1, 1},
	} {
		s := mustReadPath(t, testenv.Data(t, name)).Graphs
		nodes, edges := s.NodeFeatures, s.EdgeFeatures
		equal(t, name, [7]int{s.Len(), len(s.NodeKind), len(s.Source), nodes.CodeColumns, nodes.FloatColumns, edges.CodeColumns, edges.FloatColumns}, want)
	}
}

func TestPublishedSplit(t *testing.T) {
	d := mustReadPath(t, testenv.Data(t, "graphs/ogbg_molhiv"))
	positives := func(part []int32) (n int) {
		for _, g := range part {
			n += int(d.Labels.Values[g])
		}
		return n
	}
	equal(t, "names", d.Labels.Names, []string{"HIV_active"})
	equal(t, "sizes", shares(d.Split, 0, 41127), [3]int{32901, 4113, 4113})
	equal(t, "positives", []int{positives(d.Split.Valid), positives(d.Split.Test)}, []int{81, 130})
}

func TestPublishedDataOfOtherKinds(t *testing.T) {
	_, err := Read(t.Context(), testenv.Data(t, "nodes/cora"), Options{})
	wantError(t, err, "node-prediction")
}

// TestMoleculesAgainstAPlainReader follows OGB's loader: every stored edge gains its reverse.
func TestMoleculesAgainstAPlainReader(t *testing.T) {
	for _, name := range []string{"bace", "bbbp", "esol", "freesolv"} {
		dir := testenv.Data(t, "graphs/ogbg_mol"+name)
		d := mustReadPath(t, dir)
		table := func(name string) [][]float64 { return plainTable(t, filepath.Join(dir, "raw", name+".csv.gz")) }
		atoms, ends, bonds := table("node-feat"), table("edge"), table("edge-feat")
		atomCounts, bondCounts, labels := table("num-node-list"), table("num-edge-list"), table("graph-label")
		equal(t, "graphs", d.Graphs.Len(), len(atomCounts))
		for g := range atomCounts {
			var nodes, edges []string
			for range int(atomCounts[g][0]) {
				nodes, atoms = append(nodes, fmt.Sprint(atoms[0])), atoms[1:]
			}
			for range int(bondCounts[g][0]) {
				u, v := ends[0][0], ends[0][1]
				edges = append(edges, fmt.Sprint(u, ">", v)+fmt.Sprint(bonds[0]), fmt.Sprint(v, ">", u)+fmt.Sprint(bonds[0]))
				ends, bonds = ends[1:], bonds[1:]
			}
			equal(t, name+" graph", describe(d.Graphs, g), description(nodes, edges))
			equal(t, name+" label", d.Labels.Values[g], labels[g][0])
		}
	}
}

func plainRecords(t *testing.T, path string) [][]string {
	f, err := os.Open(path)
	check(t, err)
	defer closeInput(f)
	text, err := gzip.NewReader(f)
	check(t, err)
	records, err := csv.NewReader(text).ReadAll()
	check(t, err)
	return records
}

func plainTable(t *testing.T, path string) [][]float64 {
	records := plainRecords(t, path)
	rows := make([][]float64, len(records))
	for i, record := range records {
		for _, cell := range record {
			x, err := strconv.ParseFloat(cell, 64)
			check(t, err)
			rows[i] = append(rows[i], x)
		}
	}
	return rows
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"graphs/ogbg_molhiv", "graphs/pystdlib_code", "tu/PROTEINS.zip", "tu/IMDB-BINARY.zip", "tu/BZR_MD.zip"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			path := testenv.Data(b, name)
			b.ReportAllocs()
			for b.Loop() {
				mustReadPath(b, path)
			}
		})
	}
}
