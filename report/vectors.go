package report

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
)

const (
	sampledNodes   = 3000
	deepestContext = 3
	shownContexts  = 8
)

func (p *Page) addVectors(ctx context.Context) {
	s := section{
		Title: "Node vectors by context",
		Lead: "The last layer's vector of each node in a sample of graphs, on its two principal axes. Nodes of one colour have the same " +
			"surroundings to the depth given. The tighter they clump, the less is lost by folding them at that depth.",
	}
	for _, r := range p.runsWithData() {
		if ctx.Err() != nil {
			return
		}
		graphs := sample(r.data.Graphs, r.readable)
		vectors, err := r.NodeVectors(r.data, graphs)
		if err != nil {
			p.leaveOut("The node vectors of %s: %v.", r.Path, err)
			continue
		}
		points, explained, ok := principalPlane(vectors, r.Network.Width)
		if !ok {
			p.leaveOut("The node vectors of %s: they are all the same, or have one dimension.", r.Path)
			continue
		}
		for depth, colouring := range (&fold.Colourer{Set: r.data.Graphs}).Depths(graphs, min(r.Network.Layers, deepestContext)) {
			if depth == 0 {
				continue
			}
			c := &chart{
				Title: fmt.Sprintf("Contexts of depth %d: %s", depth, r.Path), x: principalAxis(0, explained), y: principalAxis(1, explained),
				Note: fmt.Sprintf("%d nodes of %d graphs have %d contexts. The commonest are coloured.", len(points), len(graphs), colouring.Count),
			}
			if r.Network.VirtualNode {
				c.Note += " The virtual node also tells each node of its whole graph."
			}
			c.add(byContext(points, colouring)...)
			s.Charts = append(s.Charts, c)
		}
	}
	p.add(s)
}

// sample draws whole graphs until they have enough nodes, the same for every run.
func sample(set *graph.Set, from []int32) (graphs []int32) {
	nodes := 0
	for _, i := range rand.New(rand.NewPCG(0, 0)).Perm(len(from)) {
		graphs = append(graphs, from[i])
		if nodes += set.Nodes(int(from[i])); nodes >= sampledNodes {
			break
		}
	}
	return graphs
}

// byContext returns the rare contexts' points as one grey series, to be drawn first, and then the commonest.
func byContext(points []point, colouring fold.Colouring) []series {
	members := make([][]point, colouring.Count)
	for node, context := range colouring.Of {
		members[context] = append(members[context], points[node])
	}
	slices.SortStableFunc(members, func(a, b []point) int { return cmp.Compare(len(b), len(a)) })
	all := []series{{Name: "the rest", Colour: grey, Mark: dots, size: 2.5}}
	for i, nodes := range members {
		if i < shownContexts && len(nodes) > 1 {
			all = append(all, series{Name: fmt.Sprint(len(nodes), " nodes"), Colour: nthColour(i), Mark: dots, size: 4, points: thinned(nodes, sampledNodes)})
		} else {
			all[0].points = append(all[0].points, nodes...)
		}
	}
	all[0].points = thinned(all[0].points, sampledNodes) // one graph may be huge
	return all
}
