//go:build linux

package main

import (
	"math"
	"math/rand/v2"
)

// ppa writes graphs with skewed degrees, and as many communities as their class says.
// Hardly any two edges have the same features, which is the costliest case.
func (c *syntheticCommand) ppa() error {
	const classes, edgesPerNode = 37, 2266.1 / 243.4
	graphs := c.scaled(158_100)
	return c.writeItems(graphs, 100, func(to texts, g int, rng *rand.Rand) {
		nodes := 300 - int(math.Round(250*math.Pow(rng.Float64(), 250/(300-243.4)-1)))
		edges, class := int(math.Round(float64(nodes)*edgesPerNode*(0.5+rng.Float64()))), rng.IntN(classes)
		writeInts(to.file("raw/num-node-list"), nodes)
		writeInts(to.file("raw/num-edge-list"), edges)
		writeInts(to.file("raw/graph-label"), class)
		writeSplit(to, "species", g, graphs, [3]int{78_200, 45_100, 34_800})

		ends, features := to.file("raw/edge"), to.file("raw/edge-feat")
		communities, joined := 2+class/4, make([]bool, nodes*nodes)
		skewed := func(n int) int { x := rng.Float64(); return int(x * x * float64(n)) }
		for edges > 0 {
			u, v := skewed(nodes), skewed(nodes)
			if rng.IntN(5) > 0 {
				v += u%communities - v%communities
			}
			if u, v = min(u, v), max(u, v); u == v || v >= nodes || joined[u*nodes+v] {
				continue
			}
			joined[u*nodes+v], edges = true, edges-1
			writeInts(ends, u, v)
			features.Write(appendConfidences(features.AvailableBuffer(), rng))
		}
	})
}

// appendConfidences writes a row of seven numbers with three decimals, of which the first three are mostly 0.
func appendConfidences(line []byte, rng *rand.Rand) []byte {
	bits := rng.Uint64()
	for channel := range 7 {
		n := bits % 1000
		if bits /= 1000; channel < 3 && n%8 > 0 {
			line = append(line, "0.0,"...)
		} else {
			line = append(line, '0', '.', byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10), ',')
		}
		if channel == 2 {
			bits = rng.Uint64()
		}
	}
	line[len(line)-1] = '\n'
	return line
}
