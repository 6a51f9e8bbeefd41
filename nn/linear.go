package nn

import (
	"math"

	"github.com/graphfold/graphfold/internal/tape"
)

// linear computes x·weight + bias, from [rows, inputs] to [rows, outputs].
type linear struct{ weight, bias *tape.Param }

func newLinear(ps *params, name string, inputs, outputs int) linear {
	return linear{
		weight: ps.addWeight(name+".weight", inputs, outputs, linearStart(inputs)),
		bias:   ps.add(name+".bias", 1, outputs, linearStart(inputs)),
	}
}

func linearStart(inputs int) initializer { return uniform(1 / math.Sqrt(float64(inputs))) }

func (l linear) forward(t *tape.Tape, x *tape.Value) *tape.Value {
	return t.Linear(x, l.weight, l.bias)
}

func newNorm(ps *params, name string, width int) tape.Norm { return newScaledNorm(ps, name, width, 1) }

func newScaledNorm(ps *params, name string, width int, firstWeight float32) tape.Norm {
	return tape.Norm{
		Weight: ps.add(name+".weight", 1, width, constant(firstWeight)), Bias: ps.add(name+".bias", 1, width, constant(0)),
		Mean: ps.addStatistic(name+".mean", width, 0), Variance: ps.addStatistic(name+".variance", width, 1),
	}
}
