package main

import (
	"errors"

	"github.com/graphfold/graphfold/cuda"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/mpi"
)

// deviceFlag is shared by the commands that compute.
type deviceFlag struct {
	Device string `default:"cpu" placeholder:"NAME" help:"cpu (default), cuda for the first NVIDIA GPU, or cuda:N. Models for nodes and the default one for molecules have not yet run on a real GPU."`
}

// find starts the device, so that a run which cannot use it fails before it reads any data.
func (f deviceFlag) find(job *mpi.Job, p model.Precision) (device model.Device, err error) {
	if device, err = cuda.NamedFor(f.Device, job.LocalRank()); errors.Is(err, cuda.ErrUnknownName) {
		return nil, wrongCall{err}
	} else if err != nil {
		return nil, err
	}
	if device, err = model.Resolve(device, p); err != nil {
		return nil, wrongCall{err}
	}
	return device, nil
}
