// Package cuda is the backend for NVIDIA's GPUs. cuBLASLt computes the products,
// and the package kernel all else. Each backend queues its work on a stream of
// its own, so several can share a card.
package cuda

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// Device is a card with the kernels loaded. It lasts as long as the process.
type Device struct {
	card    *driver.Card
	blas    driver.BLAS
	kernels map[reflect.Type]driver.Kernel // by argument
}

var found = struct {
	sync.Mutex
	devices map[int]*Device
}{devices: map[int]*Device{}}

// Find returns the GPU that the driver lists at an index.
func Find(index int) (_ *Device, err error) {
	found.Lock()
	defer found.Unlock()
	if d := found.devices[index]; d != nil {
		return d, nil
	}
	card, err := driver.OpenCard(index)
	if err != nil {
		return nil, err
	}
	if card.Capability < kernel.MinCapability {
		return nil, fmt.Errorf("%s has compute capability %s, and graphfold needs %s (Volta) or later; give --device cpu",
			card.Name, version(card.Capability), version(kernel.MinCapability))
	}
	card.Enter()
	defer card.Leave()
	defer backend.Recover(&err)
	d := &Device{card: card, blas: driver.OpenBLAS(), kernels: map[reflect.Type]driver.Kernel{}}
	module := driver.Compile(kernel.PTX)
	for _, args := range kernel.All {
		t := reflect.TypeOf(args)
		d.kernels[t] = module.Kernel("run"+t.Name(), card.SharedBytes)
	}
	found.devices[index] = d
	return d, nil
}

func version(capability int) string { return fmt.Sprintf("%d.%d", capability/10, capability%10) }

// Check implements backend.Device.
func (d *Device) Check(p backend.Precision) error {
	const ampere = 80
	if p != backend.F32 && d.card.Capability < ampere {
		return fmt.Errorf("%s has compute capability %s, and %v needs %s (Ampere) or later; give --precision f32",
			d.card.Name, version(d.card.Capability), p, version(ampere))
	}
	return nil
}

// Open implements backend.Device.
func (d *Device) Open(threads int, p backend.Precision) (_ backend.Backend, err error) {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	const mostBuilders = 24 // more than any card has needed; each holds a batch
	b := &Backend{
		Device: d, products: map[driver.Factors]*driver.Product{}, resident: map[occupant]int{},
		traits: backend.Traits{Name: d.card.Name, Precision: p, Forgets: true, Builders: min(max(threads-1, 1), mostBuilders)},
	}
	b.arena = backend.NewArena(b)
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	defer backend.Recover(&err)
	defer b.enter().leave()
	_, b.traits.Bytes = driver.CardBytes()
	b.stream, b.copies = own(b, driver.NewStream()), own(b, driver.NewStream())
	for i := range 2 {
		b.stages[i] = stage{memory: own(b, driver.Pin(stageBytes)), read: own(b, driver.NewEvent())}
		b.landings[i].read = own(b, driver.NewEvent())
	}
	return b, nil
}
