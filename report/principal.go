package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/graphfold/graphfold/internal/dense"
)

// principalPlane projects rows of the given width on their two principal axes, and
// gives each axis's share of the variance. It fails if there are not two.
func principalPlane(cells []float32, width int) (points []point, explained [2]float64, ok bool) {
	rows := len(cells) / width
	if rows < 2 || width < 2 {
		return nil, explained, false
	}
	x, column := dense.FromCells(rows, width, cells), make([]float64, rows)
	for j := range width {
		mat.Col(column, j, x)
		floats.AddConst(-stat.Mean(column, nil), column)
		x.SetCol(j, column)
	}
	total := math.Pow(mat.Norm(x, 2), 2)
	if total == 0 {
		return nil, explained, false
	}

	// Subspace iteration, since a full decomposition takes the cube of the width.
	// Each round shrinks the error by the ninth axis's variance over the second's.
	const axes, rounds = 8, 20
	basis := dense.Random(width, min(axes, rows, width), 0)
	var projected, stretched, directions mat.Dense
	var svd mat.SVD
	for range rounds {
		projected.Mul(x, basis)
		stretched.Mul(x.T(), &projected)
		if !svd.Factorize(&stretched, mat.SVDThinU) {
			return nil, explained, false
		}
		svd.UTo(basis)
	}
	projected.Mul(x, basis)
	if !svd.Factorize(&projected, mat.SVDThinU) {
		return nil, explained, false
	}
	svd.UTo(&directions)
	lengths := svd.Values(nil)
	for i := range rows {
		points = append(points, point{X: directions.At(i, 0) * lengths[0], Y: directions.At(i, 1) * lengths[1]})
	}
	return points, [2]float64{lengths[0] * lengths[0] / total, lengths[1] * lengths[1] / total}, true
}

func principalAxis(i int, explained [2]float64) axis {
	return axis{label: fmt.Sprintf("axis %d, %.0f%% of the variance", i+1, 100*explained[i])}
}
