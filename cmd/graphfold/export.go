package main

import (
	"fmt"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/pyg"
)

type exportCommand struct {
	Model  string `arg:"" help:"A model for nodes, or one for molecules in OGB's form."`
	Output string `short:"o" required:"" placeholder:"WEIGHTS" help:"The state_dict to write, as safetensors."`
	jsonFlag
}

// Run prints nothing but Python, so that its output can be saved and run.
func (c *exportCommand) Run() error {
	if err := checkOutput(graphfold.WeightsFile, c.Output, c.Model); err != nil {
		return err
	}
	m, err := graphfold.Load(c.Model)
	if err != nil {
		return err
	}
	exported, err := pyg.Export(m, c.Output)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Model, err)
	}
	if c.JSON {
		return c.print(map[string]any{"output": c.Output, "tensors": exported.Tensors, "python": exported.Python}, nil)
	}
	_, err = fmt.Printf("# %d tensors were written. To load them:\n%s", exported.Tensors, printable(exported.Python))
	return err
}
