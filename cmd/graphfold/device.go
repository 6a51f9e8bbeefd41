package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/cuda"
	"github.com/graphfold/graphfold/model"
)

// deviceFlag is shared by the commands that compute.
type deviceFlag struct {
	Device string `default:"cpu" placeholder:"NAME" help:"cpu (default), cuda for the first NVIDIA GPU, or cuda:N."`
}

// find starts the device, so that a run which cannot use it fails before it reads any data.
func (f deviceFlag) find(p model.Precision) (device model.Device, err error) {
	name, number, numbered := strings.Cut(strings.ToLower(f.Device), ":")
	index, badNumber := strconv.ParseUint(number, 10, 16)
	switch {
	case name == "cpu" && !numbered:
	case name == "cuda" && (!numbered || badNumber == nil):
		if device, err = cuda.Device(int(index)); err != nil {
			return nil, err
		}
	default:
		return nil, wrongCall{fmt.Errorf("unknown device %q; give cpu, cuda or cuda:N", f.Device)}
	}
	if device, err = model.Resolve(device, p); err != nil {
		return nil, wrongCall{err}
	}
	return device, nil
}
