package tape

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Pool says that this pass has one rank's share of a batch, so that its batch norms take
// the statistics of all shares. An idle rank has only a stand-in, which counts for nothing.
func (t *Tape) Pool(among *ranks.Group, idle bool) { t.ranks, t.idle = among, idle }

func (t *Tape) fetch(m backend.Matrix) []float32 {
	cells := make([]float32, m.Rows*m.Cols)
	t.device.Download(cells, m)
	return cells
}

// fitPooled is the device's StoreAndFit over every rank's rows.
func (t *Tape) fitPooled(dst backend.Matrix, x backend.Rows, count []float32, norm backend.Norm) {
	cols := dst.Cols
	host := backend.HostNorm{
		Weight: t.fetch(norm.Weight), Bias: t.fetch(norm.Bias), Mean: t.fetch(norm.Mean), Variance: t.fetch(norm.Variance), Omitted: make([]float32, cols),
	}
	if norm.Omitted.Exists() {
		t.device.Download(host.Omitted, norm.Omitted)
	}
	t.device.StoreAndFit(dst, x, count, norm)
	affine := t.fetch(norm.Affine)
	for row := range host.Affine {
		host.Affine[row] = affine[row*cols:]
	}

	sums := make([]float64, 2*cols+1)
	nodes := &sums[2*cols]
	if !t.idle {
		for _, members := range count[:dst.Rows] {
			*nodes += float64(members)
		}
		for col := range cols {
			sums[col], sums[cols+col] = host.Sums(col, *nodes)
		}
	}
	t.ranks.Add(sums)
	for col := range cols {
		host.Fit(col, *nodes, sums[col], sums[cols+col])
	}
	t.device.Upload(norm.Affine, affine)
	t.device.Upload(norm.Mean, host.Mean)
	t.device.Upload(norm.Variance, host.Variance)
}

// pooledSink returns a batch norm's sink with every rank's sums, in two rows of
// room. The parameters' own gradients stay this rank's, to be added up with all others.
func (t *Tape) pooledSink(own backend.Sink, room backend.Matrix) backend.Sink {
	cells := append(t.fetch(own.Weight), t.fetch(own.Bias)...)
	sums := make([]float64, len(cells))
	for i, cell := range cells {
		sums[i] = float64(cell)
	}
	if t.ranks.Add(sums); !t.idle { // an idle rank's are zero, which keeps all its gradients so
		for i, sum := range sums {
			cells[i] = float32(sum)
		}
	}
	t.device.Upload(room, cells)
	own.Weight, own.Bias = room.Row(0), room.Row(1)
	return own
}
