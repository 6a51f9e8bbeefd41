package cpu

import "github.com/graphfold/graphfold/internal/backend/cpu/kernel"

// partials holds the shares of a sum that threads find apart, until all are added in order.
type partials struct {
	shares kernel.Block
	count  int
	total  []float32
}

// partialsOf prepares a sum that will end in total, which may be empty.
func (b *Backend) partialsOf(total []float32, count int) partials {
	if count == 1 {
		return partials{kernel.Block{Data: total}, count, total}
	}
	return partials{b.temporary(count, len(total)), count, total}
}

// share returns the i-th share, whose contents are undefined at first.
func (p partials) share(i int) []float32 { return p.shares.Row(i, len(p.total)) }

func cleared(cells []float32) []float32 {
	clear(cells)
	return cells
}

func (b *Backend) addUp(p partials) {
	if p.count == 0 {
		clear(p.total)
	}
	if p.count <= 1 {
		return
	}
	const colsPerTask = 1024
	all := kernel.Entries{Start: []int32{0, int32(p.count)}, Index: b.numbersTo(p.count), Coef: b.oneRow(p.count)}
	b.team.each(ceilDiv(len(p.total), colsPerTask), func(_, task int) {
		col := task * colsPerTask
		b.kernels.Gather(kernel.Gather{
			Dst: kernel.Block{Data: p.total[col:]}, Src: p.shares.At(0, col), Rows: 1, Cols: min(colsPerTask, len(p.total)-col), Entries: all,
		})
	})
}
