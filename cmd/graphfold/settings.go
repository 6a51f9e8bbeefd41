package main

import (
	"cmp"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// settingsFlags is shared by train and sketch. Most are pointers, since a flag that is not given leaves the preset's value.
type settingsFlags struct {
	Preset      string      `group:"Model" placeholder:"NAME" help:"default, ogb for OGB's molecule baseline, or the context-sketching paper's cos-molhiv, cos-molpcba, cos-ppa or cos-code2. SMILES and SD files have the preset molecules, and one large graph nodes. Other flags override it."`
	Model       *string     `group:"Model" placeholder:"NAME" help:"gin (default), gcn, sage (default for nodes) or gat."`
	Form        *nn.Form    `group:"Model" placeholder:"NAME" help:"Whose layers: ogb, pyg, cos or lean (default: the preset's, or pyg if that lacks the model)."`
	Layers      *int        `group:"Model" placeholder:"N" help:"Layers (default 4; ogb 5; molecules and nodes 3)."`
	Width       *int        `group:"Model" placeholder:"N" help:"Length of a node's vector (default 128; ogb 300; nodes 256)."`
	Dropout     *float64    `group:"Model" placeholder:"P" help:"Dropout (default 0.1, after pooling; molecules 0; ogb and nodes 0.5, in each layer)."`
	VirtualNode *bool       `group:"Model" negatable:"" help:"Give each graph a state that all its nodes share (default off; cos- on)."`
	Residual    *bool       `group:"Model" negatable:"" help:"Add each layer's input to its output (default off; molecules and cos- on)."`
	Pooling     *nn.Pooling `group:"Model" placeholder:"HOW" help:"Over a graph's nodes: mean (default), sum, max, or both mean and sum (default for molecules)."`
	Heads       *int        `group:"Model" placeholder:"N" help:"Attention heads of gat, which share out the width (default 1)."`

	Fold *fold.Mode `group:"Training" placeholder:"HOW" help:"Which nodes share a row: exact (default), a depth K, off, or random:SHARE."`
	Seed *uint64    `group:"Training" placeholder:"N" help:"Seed of the weights, batches, dropout and random split (default 0)."`

	Target   []string    `group:"Data" placeholder:"COL" sep:"none" help:"A label column to learn; repeat for more (default: all, or in a table the plain one)."`
	Task     *model.Kind `group:"Data" placeholder:"KIND" help:"binary, multilabel, multiclass, regression or subtokens (default: from the labels)."`
	Split    *string     `group:"Data" placeholder:"NAME" help:"random, a folder under OGB's split/, or for molecules scaffold, compound or column (default: the data's own, else scaffold for molecules, else random)."`
	Directed *bool       `group:"Data" help:"Take edges as listed, and add no reverses."`

	moleculeFlags

	Precision *model.Precision `placeholder:"P" help:"f32 (default), bf16, or on a GPU tf32. The last two are faster and round more."`
}

func override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

// preset returns the settings that are named, or else those that suit the data.
func (c *settingsFlags) preset(data string) (graphfold.Settings, error) {
	return graphfold.Preset(cmp.Or(c.Preset, graphfold.PresetFor(data)))
}

// apply puts the flags over some settings.
func (c *settingsFlags) apply(s *graphfold.Settings) {
	c.applyToMolecules(s)
	override(&s.Model, c.Model)
	if !s.Form.Has(s.Model) {
		s.Form = nn.PyG
	}
	override(&s.Form, c.Form)
	override(&s.Residual, c.Residual)
	override(&s.Pooling, c.Pooling)
	override(&s.Heads, c.Heads)
	override(&s.Layers, c.Layers)
	override(&s.Width, c.Width)
	override(&s.Dropout, c.Dropout)
	override(&s.VirtualNode, c.VirtualNode)
	override(&s.Fold, c.Fold)
	override(&s.Seed, c.Seed)
	override(&s.Precision, c.Precision)
	override(&s.Task, c.Task)
	override(&s.Split, c.Split)
	override(&s.Directed, c.Directed)
	overrideList(&s.Targets, c.Target)
}
