//go:build linux

package main

import (
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

type httpCommand struct {
	Load loadCommand `cmd:"" help:"Time single requests, beside a plain Python server with PyG."`
	Soak soakCommand `cmd:"" help:"Check every answer through reloads, bad bodies, slow clients and overload."`
}

// served is what both commands put behind a server.
type served struct {
	Model  string `arg:"" type:"existingfile" help:"A GIN in OGB's form, with OGB's features."`
	SMILES string `arg:"" name:"smiles" type:"existingfile" help:"A list of SMILES, or a CSV file with a smiles column."`
	Bundle string `arg:"" type:"existingfile" help:"A bundle of a GCN, made with --known train."`
	Nodes  string `arg:"" type:"existingdir" help:"Its graph, whose ids are its rows."`
	ourProgram
}

func (s *served) molecules(dir scratch, count int) (*loadtest.Subject, error) {
	m, err := model.Load(s.Model)
	if err != nil {
		return nil, err
	}
	smiles, err := sampleSMILES(s.SMILES, count)
	if err != nil {
		return nil, err
	}
	return loadtest.Molecules(string(dir), m, smiles)
}

func (s *served) nodes(dir scratch, count int) (*loadtest.Subject, *nodes.Graph, error) {
	b, err := compress.Load(s.Bundle)
	if err != nil {
		return nil, nil, err
	}
	g, err := bindNodes(b.Model, s.Nodes)
	if err != nil {
		return nil, nil, err
	}
	subject, err := loadtest.Nodes(string(dir), b, g, count)
	return subject, g, err
}
