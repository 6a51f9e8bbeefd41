// Package cuda finds NVIDIA GPUs for graphfold to train and predict on. It loads
// the driver and cuBLAS at run time, so programs that do not import it need neither.
package cuda

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/backend/cuda"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/model"
)

// Device returns the GPU that the driver lists at an index, from 0, for the Device
// of TrainOptions and RunOptions. Any number of runs may share it. If there is none
// that can be used, the error says what to install.
func Device(index int) (model.Device, error) {
	device, err := cuda.Find(index)
	if err != nil {
		return nil, err
	}
	return device, nil
}

// ErrUnknownName marks a name that is of none of Named's forms.
var ErrUnknownName = errors.New("unknown device")

// Named reads "cuda" or "cuda:N" as a GPU, and "cpu" as nil.
func Named(name string) (model.Device, error) { return NamedFor(name, 0) }

// NamedFor is Named for one of a machine's ranks, which take the GPUs in turn unless the name has a number.
func NamedFor(name string, localRank int) (model.Device, error) {
	kind, number, numbered := strings.Cut(strings.ToLower(name), ":")
	index, badNumber := strconv.ParseUint(number, 10, 16)
	switch {
	case kind == "cpu" && !numbered:
		return nil, nil
	case kind == "cuda" && !numbered:
		cards, err := driver.Cards()
		if err != nil {
			return nil, err
		}
		return Device(localRank % cards) // Slurm may show each rank only its own
	case kind == "cuda" && badNumber == nil:
		return Device(int(index))
	}
	return nil, fmt.Errorf("%w %q; give cpu, cuda or cuda:N", ErrUnknownName, name)
}
