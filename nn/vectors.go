package nn

import "github.com/graphfold/graphfold/internal/tape"

// LastRows returns what the last layer gives to the pooling: the rows of the batch's last level × Config.Width.
func (n *Network) LastRows(b *Batch) []float32 {
	rows := make([]float32, b.Plan.Pool.Cols*n.config.Width)
	tapped := *n
	tapped.stack = tap{n.stack, rows}
	tapped.tape.BeginInference()
	tapped.forward(b)
	return rows
}

// tap copies out a stack's result as it passes, so that the network's pass is written only once.
type tap struct {
	stack
	dst []float32
}

func (s tap) forward(t *tape.Tape, h *tape.Value, b *Batch, dropout float32) *tape.Value {
	h = s.stack.forward(t, h, b, dropout)
	t.Download(s.dst, h)
	return h
}
