package compress

import (
	"context"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// engine is a model on a device.
type engine struct {
	device  backend.Backend
	network *nn.Network
	space   *dense.Space
	reach   *fold.Reach
	batch   *nn.Batch
}

// withEngine hands a new engine to setUp, after which the caller must close it. If setUp fails, it is closed here.
func withEngine(m *model.Model, opts model.RunOptions, setUp func(*engine) error) error {
	return model.SetUpDevice(opts, func(device backend.Backend) error {
		n := nn.New(device, m.Network, m.Weights)
		return setUp(&engine{device, n, dense.NewSpace(device), &fold.Reach{Needs: n.Needs()}, n.NewBatch()})
	})
}

// Close frees the device.
func (e *engine) Close() { e.device.Close() }

// memory is what stands for the known nodes on a device.
type memory interface {
	// outputs answers a request that has nodes.
	outputs(e *engine, r request) []float32
	// sibling returns the same memory, for another goroutine's requests.
	sibling() memory
	free()
}

// open decodes a bundle's contents.
func (e *engine) open(b *Bundle) memory {
	switch b.Method {
	case Codes:
		return e.openCodes(b.contents, b.Known, b.Rows)
	case VNG, SVD, Sparse:
		return e.openVirtual(b.contents, b.Known, b.Rows)
	default:
		return openSubgraph(b.contents, b.Known, b.Rows, b.Model.Network.Nodes.Columns())
	}
}

// outputs returns the request's nodes × the network's outputs.
func (e *engine) outputs(m memory, r request) []float32 {
	if r.count == 0 {
		return nil
	}
	return m.outputs(e, r)
}

// run computes the plan in e.batch.
func (e *engine) run(features func(dst []float32, node int32)) []float32 {
	e.network.Prepare(e.batch, features, false)
	return nodes.Outputs(e.network, e.batch)
}

// outputsOneByOne answers each of some requests in turn.
func (e *engine) outputsOneByOne(ctx context.Context, m memory, singles []request) (outputs []float32) {
	for _, one := range singles {
		stopIfDone(ctx)
		outputs = append(outputs, e.outputs(m, one)...)
	}
	return outputs
}

// stopIfDone unwinds to backend.Recover, as a failure of the device does.
func stopIfDone(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		panic(backend.Failure{Err: err})
	}
}
