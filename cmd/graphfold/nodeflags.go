package main

import "github.com/graphfold/graphfold"

// nodeFlags are train's settings for the nodes of one large graph.
type nodeFlags struct {
	ID      *string  `group:"Nodes of one graph" placeholder:"COL" help:"The column of ids (default: found by its name)."`
	Feature []string `group:"Nodes of one graph" placeholder:"COL" sep:"none" help:"A column to read as features; repeat for more (default: all that have no other role)."`
	Ignore  []string `group:"Nodes of one graph" placeholder:"COL" sep:"none" help:"A column not to read as features; repeat for more."`

	Normalisation *string `group:"Nodes of one graph" enum:"symmetric,mean" placeholder:"HOW" help:"A gcn's weights of edges: symmetric (default) or mean."`
	Transductive  *bool   `group:"Nodes of one graph" help:"Keep the validation and test nodes, without their labels, in the graph that is trained on."`
	Fanout        []int   `group:"Nodes of one graph" placeholder:"N" help:"Neighbours drawn at each hop, when a step holds only some nodes (default 15,10,5)."`
}

func (c *nodeFlags) applyToNodes(s *graphfold.Settings) {
	override(&s.ID, c.ID)
	override(&s.Transductive, c.Transductive)
	overrideList(&s.Features, c.Feature)
	overrideList(&s.Ignore, c.Ignore)
	overrideList(&s.Fanout, c.Fanout)
	if c.Normalisation != nil {
		s.MeanGCN = *c.Normalisation == "mean"
	}
}

func overrideList[T any](setting *[]T, flag []T) {
	if flag != nil {
		*setting = flag
	}
}
