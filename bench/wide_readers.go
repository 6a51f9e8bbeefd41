//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/molecules"
	_ "github.com/graphfold/graphfold/table/parquet"
	_ "github.com/graphfold/graphfold/table/xlsx"
)

func (c *wideCommand) readers() {
	note := func(path string, against yardstick, targets ...string) {
		c.note("read "+filepath.Base(path), briefly(func() { check(readAny(path, targets)) }), against)
	}
	for _, name := range []string{"graphs/ogbg_molhiv", "graphs/pystdlib_code", "nodes/arxiv-tape", "nodes/coauthor-cs", "nodes/facebook"} {
		gzip := append([]string{"gzip", "--test"}, must(filepath.Glob(c.file(name+"/raw/*.gz")))...)
		note(c.file(name), limit("gzip", briefly(func() { must(outputLine(gzip...)) })))
	}
	for _, name := range []string{"tu/BZR_MD.zip", "tu/PROTEINS.zip", "tu/IMDB-BINARY.zip", "nodes/published/tolokers.npz"} {
		note(c.file(name), limit("zlib", c.peerReads("unpack", c.file(name))))
	}
	cora := c.file("nodes/published/cora.npz")
	note(cora, peer("NumPy and SciPy", c.peerReads("sparse", cora)))
	reddit, saint := c.dir.path("synthetic-reddit"), c.dir.path("arxiv-tape.graphsaint")
	check((&syntheticCommand{Kind: "reddit", Dir: reddit, Scale: 0.02}).Run())
	note(reddit, limit("zlib", c.peerReads("unpack", reddit)))
	c.readersPeer("write-graphsaint", c.file("nodes/arxiv-tape"), saint)
	note(saint, peer("NumPy, SciPy and json", c.peerReads("graphsaint", saint)))
	for _, m := range []struct{ name, target string }{
		{"split/freesolv.csv", ""}, {"split/lipo.csv", ""}, {"sdf/pubchem.200.sdf", "PUBCHEM_COMPOUND_CID"}, {"sdf/solubility.train.sdf.gz", "SOL"},
	} {
		path := c.file("molecules/" + m.name)
		note(path, c.rdkit(path), strings.Fields(m.target)...)
	}
	for _, t := range []struct{ graph, nodes, formats string }{
		{"facebook", "2000", "csv csv.gz xlsx parquet"}, {"arxiv-tape", "169343", "csv csv.gz parquet"},
	} {
		for format := range strings.FieldsSeq(t.formats) {
			folder := c.dir.path(fmt.Sprintf("%s-%s.%s", t.graph, t.nodes, format))
			c.readersPeer("write", c.file("nodes/"+t.graph), t.nodes, folder)
			note(folder, peer("pandas", c.peerReads("tables", folder)))
		}
	}
}

func readAny(path string, targets []string) (err error) {
	switch ctx := context.Background(); {
	case dataset.HoldsNodes(path):
		_, err = dataset.ReadNodes(ctx, path, dataset.NodeOptions{})
	case molecules.Holds(path):
		_, err = molecules.Read(ctx, path, molecules.Options{Features: "ogb", Targets: targets})
	default:
		_, err = dataset.Read(ctx, path, dataset.Options{})
	}
	return err
}

// rdkit parses and featurises on one core, and is credited with scaling perfectly to the rest.
func (c *wideCommand) rdkit(path string) yardstick {
	return peer("RDKit", c.peerReads("molecules", path)/float64(runtime.GOMAXPROCS(0)))
}

func (c *wideCommand) peerReads(job, path string) float64 {
	return must(strconv.ParseFloat(c.readersPeer(job, path), 64))
}

// readersPeer has a Python of its own, since PyG's lacks the fast engines for tables.
func (c *wideCommand) readersPeer(args ...string) string {
	prefix := must(outputLine(strings.Fields("bash .ci/conda-env readers python=3.12 pandas pyarrow python-calamine xlsxwriter rdkit scipy")...))
	return must(outputLine(append([]string{filepath.Join(prefix, "bin", "python"), c.dir.path("readers_peer.py")}, args...)...))
}
