// Package nn holds the layers, the network built from them, and its optimiser.
// Layers see only a fold.Plan, and know nothing of how it was folded or of the device.
package nn

import (
	"cmp"
	"errors"
	"fmt"
)

// Config is all that determines a network's parameters.
type Config struct {
	Architecture
	Nodes Encoding `json:"nodes"`
	Edges Encoding `json:"edges"`
	// Descriptors reads graph.Set's, which join the pooled vector; see DescriptorEncoding.
	Descriptors Encoding `json:"descriptors,omitzero"`
	Outputs     int      `json:"outputs"`
	// Positions, unless it is 0, shares the outputs among that many heads, each with its own loss.
	Positions int `json:"positions,omitempty"`
}

// Validate reports why no network can be built from c.
func (c Config) Validate() error {
	if err := cmp.Or(c.Architecture.Validate(), c.Nodes.validate(), c.Edges.validate(), c.Descriptors.validate()); err != nil {
		return err
	}
	if len(c.Descriptors.Categories) > 0 {
		return errors.New("descriptors are measurements, and have no categories")
	}
	if c.Outputs < 1 || c.Outputs > MaxWeights {
		return fmt.Errorf("a network cannot have %d outputs", c.Outputs)
	}
	if c.Positions < 0 || c.Positions > MaxHeads || c.Outputs%max(c.Positions, 1) != 0 {
		return fmt.Errorf("%d outputs cannot be shared among %d positions", c.Outputs, c.Positions)
	}
	if c.Form == ForNodes && (len(c.Nodes.Mean) == 0 || len(c.Nodes.Categories)+c.Edges.Columns()+c.Descriptors.Columns()+c.Positions > 0) {
		return errors.New("a network for nodes reads float features of nodes, and nothing else")
	}
	if weights := c.Weights(); weights > MaxWeights {
		return fmt.Errorf("the network would have %d weights, over the limit of %d", weights, MaxWeights)
	}
	return nil
}

// Weights returns the number of trained parameters.
func (c Config) Weights() (n int) {
	for _, p := range declare(c).params.all {
		if p.trained {
			n += p.rows * p.cols
		}
	}
	return n
}
