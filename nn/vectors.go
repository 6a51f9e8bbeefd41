package nn

// LastRows returns what the last layer gives to the pooling: the rows of the batch's last level × Config.Width.
func (n *Network) LastRows(b *Batch) []float32 {
	rows := make([]float32, b.Plan.Pool.Cols*n.config.Width)
	n.tape.BeginInference()
	n.tape.Download(rows, n.nodeRows(b))
	return rows
}
