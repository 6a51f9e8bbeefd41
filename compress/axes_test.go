package compress

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/internal/dense"
)

func TestAxesRestoreTheCovarianceOfFewSamples(t *testing.T) {
	const width = 150
	for _, samples := range []int{1, 24, mostAxes} {
		rows, root := dense.Random(samples, width, 1), dense.Random(2*width, width, 2)
		covariance := dense.Mul(rows.T(), rows)
		a := newAxes(make([]float64, width), covariance, dense.Mul(root.T(), root), samples, 3)
		restored := dense.Mul(a.basis.T(), dense.Mul(mat.NewDiagDense(samples, a.variances), a.basis))
		// Whitening squares the condition, of up to 1e5 here, which leaves float64 six digits.
		if !mat.EqualApprox(restored, covariance, 1e-4) || !mat.EqualApprox(dense.Mul(a.basis, a.encoder), dense.Identity(samples), 1e-4) {
			t.Errorf("the axes of %d samples do not restore them", samples)
		}
	}
}
