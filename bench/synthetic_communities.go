//go:build linux

package main

import (
	"math"
	"math/rand/v2"
	"slices"
)

// communities is one large graph: a block model with log-normal degrees. Most of a node's edges stay in its
// community and most of a community has one class, but a node's own features say little. Its number says nothing.
type communities struct {
	nodes, width     int
	community, class []int32
	listed           []int32   // how many edges each node lists
	tickets          [][]int32 // for each community and last for all: its nodes, each repeated by its weight
	topics, themes   [][]float64
	part             []byte // 1 for train, 2 for valid, 3 for test
}

// The shares of edges and of nodes that keep to their community, and the lengths of a class's and a community's
// mean features, beside noise of deviation 1 in each column.
const (
	edgesWithin, nodesAlike  = 0.6, 0.8
	classSignal, themeSignal = 2.2, 1.5
)

// communities takes the counts at full size. Classes look the same at every scale, so a model carries over.
func (c *syntheticCommand) communities(edges, width, classes, communitySize int, split [3]int) *communities {
	all := split[0] + split[1] + split[2]
	g, rng := &communities{nodes: max(c.scaled(all), 100), width: width}, rand.New(rand.NewPCG(c.Seed, math.MaxUint64))
	directions := func(count int, length float64) [][]float64 {
		rows := make([][]float64, count)
		for i := range count * width {
			rows[i/width] = append(rows[i/width], length*rng.NormFloat64()/math.Sqrt(float64(width)))
		}
		return rows
	}
	count := max(g.nodes/communitySize, classes)
	g.topics, g.themes, g.tickets = directions(classes, classSignal), directions(count, themeSignal), make([][]int32, count+1)
	skewed := func(n int) int32 { return int32(math.Pow(rng.Float64(), 1.5) * float64(n)) }

	edges = min(c.scaled(edges), g.nodes*g.nodes/64)
	const meanTickets, spread = 8, 1.1
	heaviest := float64(g.nodes) * float64(g.nodes) / float64(16*edges) // so that a hub finds enough others
	for v := range int32(g.nodes) {
		community := skewed(count)
		class := community % int32(classes)
		if rng.Float64() > nodesAlike {
			class = skewed(classes)
		}
		g.community, g.class = append(g.community, community), append(g.class, class)
		tickets := 1 + int32(meanTickets*min(math.Exp(spread*(rng.NormFloat64()-spread/2)), heaviest))
		for range tickets {
			g.tickets[community], g.tickets[count] = append(g.tickets[community], v), append(g.tickets[count], v)
		}
		g.listed, g.part = append(g.listed, tickets), append(g.part, byte(1+partOf(int(v), g.nodes, split)))
	}
	rng.Shuffle(g.nodes, func(i, j int) { g.part[i], g.part[j] = g.part[j], g.part[i] })
	before, total := 0, len(g.tickets[count])
	for v, tickets := range g.listed {
		g.listed[v], before = int32((before+int(tickets))*edges/total-before*edges/total), before+int(tickets)
	}
	return g
}

// neighbours returns those whose edge with v is listed under v. Of each pair only one may list it, so no edge repeats.
func (g *communities) neighbours(v int32, rng *rand.Rand) []int32 {
	found := make([]int32, 0, g.listed[v])
	for len(found) < cap(found) {
		for len(found) < cap(found) {
			tickets := g.tickets[len(g.tickets)-1]
			if rng.Float64() < edgesWithin {
				tickets = g.tickets[g.community[v]]
			}
			if u := tickets[rng.IntN(len(tickets))]; u != v && (u < v) == ((u+v)%2 == 0) {
				found = append(found, u)
			}
		}
		slices.Sort(found)
		found = slices.Compact(found)
	}
	return found
}

func (g *communities) features(v int32, rng *rand.Rand) []float64 {
	row := slices.Clone(g.topics[g.class[v]])
	for i, theme := range g.themes[g.community[v]] {
		row[i] += theme + rng.NormFloat64()
	}
	return row
}
