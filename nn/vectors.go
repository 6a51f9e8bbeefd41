package nn

// LastRows returns what the last layer gives to the pooling: the rows of the batch's last level × Config.Width.
func (n *Network) LastRows(b *Batch) []float32 {
	rows := make([]float32, b.Plan.Pool.Cols*n.config.Width)
	n.tape.BeginInference()
	n.tape.Download(rows, n.nodeRows(b))
	return rows
}

// InferWithVectors is Infer for a network of graphs, and also writes their pooled vectors, graphs × Config.VectorWidth.
func (n *Network) InferWithVectors(dst, vectors []float32, b *Batch) {
	n.tape.BeginInference()
	h := n.graphRows(b)
	n.tape.Download(vectors, h)
	n.download(dst, n.head.forward(n.tape, h, b), len(b.Graphs))
}
