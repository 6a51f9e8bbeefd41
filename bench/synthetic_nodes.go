//go:build linux

package main

import (
	"archive/zip"
	"cmp"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
)

// amazon2M has as many training nodes as Cluster-GCN's split, and validates on a third of the rest.
func (c *syntheticCommand) amazon2M() error {
	g := c.communities(61_859_140, 100, 47, 2000, [3]int{1_709_997, 246_344, 492_688})
	return c.writeItems(g.nodes, 10_000, func(to texts, v int, rng *rand.Rand) {
		if v == 0 {
			edges := 0
			for _, listed := range g.listed {
				edges += int(listed)
			}
			writeInts(to.file("raw/num-node-list"), g.nodes)
			writeInts(to.file("raw/num-edge-list"), edges)
		}
		writeInts(to.file("raw/node-label"), g.class[v])
		writeInts(to.file("split/random/"+splitParts[g.part[v]-1]), v)
		ends, features := to.file("raw/edge"), to.file("raw/node-feat")
		for _, u := range g.neighbours(int32(v), rng) {
			writeInts(ends, int32(v), u)
		}
		line := features.AvailableBuffer()
		for _, x := range g.features(int32(v), rng) {
			line = append(strconv.AppendFloat(line, math.Round(1000*x)/1000, 'f', -1, 32), ',')
		}
		line[len(line)-1] = '\n'
		features.Write(line)
	})
}

// reddit writes DGL's two files, with float64 features and both directions of each edge.
func (c *syntheticCommand) reddit() error {
	g, rng := c.communities(114_615_892/2, 602, 41, 5000, [3]int{153_431, 23_831, 55_703}), rand.New(rand.NewPCG(c.Seed, 0))
	var from, to []int32
	for v := range int32(g.nodes) {
		others := g.neighbours(v, rng)
		from, to = append(from, slices.Repeat([]int32{v}, len(others))...), append(to, others...)
	}
	entries := 2 * len(from)
	err := writeNPZ(filepath.Join(c.Dir, "reddit_graph.npz"), zip.Deflate, func(array arrayStarter) error {
		ones := slices.Repeat([]byte{1}, len(from))
		return cmp.Or(writeCells(array("row", "<i4", entries), from, to), writeCells(array("col", "<i4", entries), to, from),
			writeCells(array("data", "|b1", entries), ones, ones), writeCells(array("format", "|S3"), []byte("coo")),
			writeCells(array("shape", "<i8", 2), []int64{int64(g.nodes), int64(g.nodes)}))
	})
	return cmp.Or(err, writeNPZ(filepath.Join(c.Dir, "reddit_data.npz"), zip.Store, func(array arrayStarter) (err error) {
		features := array("feature", "<f8", g.nodes, g.width)
		for v := range int32(g.nodes) {
			err = cmp.Or(err, writeCells(features, g.features(v, rng)))
		}
		return cmp.Or(err, writeCells(array("label", "<i4", g.nodes), g.class), writeCells(array("node_types", "|u1", g.nodes), g.part))
	}))
}
