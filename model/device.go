package model

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Device is hardware to compute on. Nil is the CPU, and the package cuda finds GPUs.
type Device = backend.Device

// Ranks is this process's place among those that share a job. Nil is a job of one, and the package mpi joins others.
// Every rank makes the same calls, with the same data and settings. Only rank 0 writes files.
type Ranks = *ranks.Group

// Shard is one of Count runs of nearly equal length, from Index 0. The zero value is all the rows.
type Shard = ranks.Shard

// Precision says how products are computed and activations stored. Weights, sums
// and statistics are always float32.
type Precision = backend.Precision

// The precisions. TF32 needs a GPU.
const (
	F32  = backend.F32
	TF32 = backend.TF32 // products round their inputs to 11 significant bits
	BF16 = backend.BF16 // activations and products' inputs have 8, in half the memory
)

// Resolve returns the device itself, or the CPU for nil, if it can compute at the precision.
func Resolve(device Device, p Precision) (Device, error) {
	if device == nil {
		device = cpu.Device{}
	}
	return device, device.Check(p)
}

// OpenDevice starts a backend, which the caller must close.
func OpenDevice(device Device, threads int, p Precision) (backend.Backend, error) {
	device, err := Resolve(device, p)
	if err != nil {
		return nil, err
	}
	return device.Open(threads, p)
}

// SetUpDevice starts a backend and hands it to setUp, after which the caller must close it. If setUp fails, it is closed here.
func SetUpDevice(opts RunOptions, setUp func(backend.Backend) error) (err error) {
	if err := opts.Shard.Validate(); err != nil {
		return err
	}
	device, err := OpenDevice(opts.Device, opts.Threads, opts.Precision)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			device.Close()
		}
	}()
	defer backend.Recover(&err)
	return setUp(device)
}
