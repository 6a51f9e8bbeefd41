package fold

// Loops says whether a model has each node send to itself.
type Loops int

// The choices of loops.
const (
	NoLoops      Loops = iota
	AddLoops           // beside any that the graph has
	ReplaceLoops       // in place of them
)

// LoopKind returns the Kind of a loop that the model asked for, which follows those of real edges.
func (p *Plan) LoopKind() int32 { return int32(len(p.EdgeKinds)) }

func (b *batch) addLoops(loops Loops, kind int32) {
	in, out := &b.in, &b.looped
	out.Reset(0)
	reserveEdges(out, b.nodes(), len(in.Index))
	index, kinds := out.Index, out.Kind
	for v := range int32(b.nodes()) {
		for e := in.Start[v]; e < in.Start[v+1]; e++ {
			if in.Index[e] != v || loops == AddLoops {
				index, kinds = append(index, in.Index[e]), append(kinds, in.Kind[e])
			}
		}
		index, kinds = append(index, v), append(kinds, kind)
		out.Start = append(out.Start, int32(len(index)))
	}
	out.Index, out.Kind = index, kinds
	*in, *out = *out, *in
}
