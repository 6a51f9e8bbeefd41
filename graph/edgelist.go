package graph

// EdgeList holds one graph's edges as a file lists them, repeats and loops included.
type EdgeList struct {
	From, To []int32
	Weight   []float32 // finite and not negative; nil if the edges have none
}
