//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/graphfold/graphfold/internal/moltest"
)

// recipes holds the commands that make the cases' models and other inputs, each on its first use.
var recipes = map[string]string{
	"hiv.model":       "train molecules/published/hiv.csv --target HIV_active --epochs 1",
	"bbbp-gin.model":  "train molecules/split/bbbp.csv --preset ogb --features ogb --epochs 1",
	"molhiv.model":    "train graphs/ogbg_molhiv --epochs 1 --batch 512",
	"proteins.model":  "train tu/PROTEINS.zip --epochs 1",
	"facebook.model":  "train nodes/facebook --model gcn --epochs 20",
	"facebook.bundle": "compress facebook.model nodes/facebook",
	"huge.model":      "train tiny.csv --preset ogb --features ogb --width 1024 --epochs 1",
	"huge.weights":    "export huge.model",

	"tiny.model":        "train tiny.csv --epochs 1",
	"tiny.graphs":       "featurize tiny.csv",
	"tiny-graphs.model": "train tiny.graphs --epochs 1",
	"tiny-nodes.model":  "train tiny.nodes --epochs 1",
	"tiny-nodes.bundle": "compress tiny-nodes.model tiny.nodes",
	"tiny.weights":      "export tiny-nodes.model",
}

const tinyRows = 40

// tinyInputs holds the texts of inputs that take no time to read, by the names of their files.
var tinyInputs = map[string]map[string]string{
	"one.csv":  {"": "smiles\nCC(=O)Oc1ccccc1C(=O)O\n"},
	"tiny.csv": {"": tinyTable("smiles,y", func(i int) string { return fmt.Sprintf("C1%sC1,%d.5", moltest.Chain(i+1), i) })},
	"one.node": {"nodes.csv": "id,a,b\nnew,1,2\n", "edges.csv": "source,target\nn1,new\n"},
	"tiny.nodes": {
		"nodes.csv": tinyTable("id,a,b,label", func(i int) string { return fmt.Sprintf("n%d,%d,%d,%d", i, i%3, i%7, i%2) }),
		"edges.csv": tinyTable("source,target", func(i int) string { return fmt.Sprintf("n%d,n%d", i, (i+2)%tinyRows) }),
	},
}

func tinyTable(header string, row func(int) string) string {
	lines := []string{header}
	for i := range tinyRows {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n")
}

// file returns the path of an input: one that is made here, or else one in the folder of data.
func (c *wideCommand) file(name string) string {
	path := c.dir.path(name)
	if !isMade(name) {
		return filepath.Join(c.Data, name)
	} else if exists(path) {
		return path
	}
	for inner, text := range tinyInputs[name] {
		file := filepath.Join(path, inner)
		check(cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)))
	}
	if recipe := recipes[name]; recipe != "" {
		must(outputLine(append(c.words(recipe), "-o", path)...))
	}
	return path
}

func isMade(name string) bool { return recipes[name] != "" || tinyInputs[name] != nil }

// words turns a line into a call of graphfold, with a path for each name of an input.
func (c *wideCommand) words(line string) []string {
	words := []string{c.Program}
	for word := range strings.FieldsSeq(line) {
		if isMade(word) || strings.Contains(word, "/") {
			word = c.file(word)
		}
		words = append(words, word)
	}
	return words
}
