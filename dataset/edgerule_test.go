package dataset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/graph"
)

func plainEdgeRule(listed []graph.Edge, directed, simple bool) (stored []graph.Edge) {
	lacksReverse := func(e graph.Edge) bool {
		return !slices.ContainsFunc(listed, func(o graph.Edge) bool { return o.From == e.To && o.To == e.From })
	}
	mirror := !directed && slices.ContainsFunc(listed, lacksReverse)
	for _, e := range listed {
		if !simple || e.From != e.To {
			stored = append(stored, e)
		}
		if mirror && e.From != e.To {
			stored = append(stored, graph.Edge{From: e.To, To: e.From, Kind: e.Kind})
		}
	}
	if !simple {
		return stored
	}
	slices.SortFunc(stored, func(a, b graph.Edge) int { return int(cmp.Or(a.To-b.To, a.From-b.From, a.Kind-b.Kind)) })
	return slices.Compact(stored)
}

func TestEdgeRuleAgreesWithAPlainOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rule := range []*edgeRule{{}, {directed: true}, {simple: true}, {directed: true, simple: true}} {
		for range 2000 {
			var listed []graph.Edge
			nodes := 1 + rng.Int32N(9)
			for range rng.IntN(12) {
				e := graph.Edge{From: rng.Int32N(nodes), To: rng.Int32N(nodes), Kind: rng.Int32N(3)}
				if listed = append(listed, e); rng.IntN(8) > 0 {
					listed = append(listed, graph.Edge{From: e.To, To: e.From, Kind: rng.Int32N(3)})
				}
			}
			rng.Shuffle(len(listed), func(i, j int) { listed[i], listed[j] = listed[j], listed[i] })
			want := plainEdgeRule(listed, rule.directed, rule.simple)
			equal(t, fmt.Sprint(listed, rule.directed, rule.simple), fmt.Sprint(rule.apply(listed, 0, int(nodes))), fmt.Sprint(want))
		}
	}
}
