package pyg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/graphfold/graphfold/model"
)

// DefaultTolerance leaves room for float32 sums in another order.
const DefaultTolerance = 1e-4

// Proof is how near an imported model came to PyTorch's outputs.
type Proof struct {
	Rows int `json:"rows"` // nodes or graphs
	// Ending is what PyTorch's model did last: "logits" for nothing, "log_softmax", "softmax", "sigmoid" or "rescaling".
	Ending     string  `json:"ending"`
	Difference float64 `json:"difference"` // the largest
	// Share is the largest difference as a share of its row's largest output, or of 1 if that is more.
	Share float64 `json:"share"`
}

func (s source) prove(ctx context.Context, imported *Imported, given map[string]string, opts Options) (*Proof, error) {
	sample, err := readSample(opts.Check)
	if err != nil {
		return nil, err
	}
	tolerance := cmp.Or(opts.Tolerance, DefaultTolerance)
	proof, err := sample.compare(ctx, imported.Model)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Check, err)
	} else if proof.Share <= tolerance {
		return &proof, nil
	}
	cause := "PyTorch's model must be in eval mode, and have the arguments that an import without --check prints. Half precision and TF32 need a larger --tolerance"
	if other := s.passingChoice(ctx, sample, imported.Choices, given, tolerance); other != "" {
		cause = "they agree with --arg " + other
	} else if repeats := sample.repeatedEdges(); repeats > 0 && imported.Model.Nodes != nil {
		cause = fmt.Sprintf("edge_index repeats %d edges, which PyG counts each time and graphfold once", repeats)
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s: the outputs differ from PyTorch's by up to %.3g, and the tolerance is %g; %s", opts.Check, proof.Difference, tolerance, cause))
}

// passingChoice looks for one other choice with which the check passes. It is only reported, since the sample may not tell all apart.
func (s source) passingChoice(ctx context.Context, sample *sample, choices []Choice, given map[string]string, tolerance float64) string {
	for _, choice := range choices {
		for _, value := range choice.others {
			changed := maps.Clone(given)
			changed[choice.Name] = value
			if other, err := s.read(changed); err == nil && ctx.Err() == nil {
				if proof, err := sample.compare(ctx, other.Model); err == nil && proof.Share <= tolerance {
					return choice.Name + "=" + value
				}
			}
		}
	}
	return ""
}

// compare returns the nearest of the ways in which a model for the task may end.
func (s *sample) compare(ctx context.Context, m *model.Model) (Proof, error) {
	outputs, err := s.outputs(ctx, m)
	if err != nil {
		return Proof{}, err
	}
	width := m.Network.Outputs
	if len(outputs) != len(s.out.Data) {
		return Proof{}, fmt.Errorf("out has the shape %v, and the model gives [%d %d]", s.out.Shape, len(outputs)/width, width)
	}
	var proofs []Proof
	for _, ending := range endings(m.Task) {
		p := Proof{Rows: len(outputs) / width, Ending: ending.name}
		got := make([]float64, width)
		for row := range p.Rows {
			want := s.out.Data[row*width:][:width]
			for i := range got {
				got[i] = float64(outputs[row*width+i])
			}
			ending.apply(got)
			scale := float64(max(slices.Max(want), -slices.Min(want), 1))
			for i, x := range got {
				off := math.Abs(x - float64(want[i]))
				if math.IsNaN(off) {
					off = math.Inf(1)
				}
				p.Difference, p.Share = max(p.Difference, off), max(p.Share, off/scale)
			}
		}
		proofs = append(proofs, p)
	}
	return slices.MinFunc(proofs, func(a, b Proof) int { return cmp.Compare(a.Share, b.Share) }), nil
}

type ending struct {
	name  string
	apply func(row []float64)
}

func endings(t model.Task) []ending {
	logits := ending{"logits", func([]float64) {}}
	switch t.Kind {
	case model.MultiClass:
		exp := eachCell(func(_ int, x float64) float64 { return math.Exp(x) })
		return []ending{logits, {"log_softmax", logSoftmax}, {"softmax", func(row []float64) { logSoftmax(row); exp(row) }}}
	case model.Regression:
		return []ending{logits, {"rescaling", eachCell(func(i int, x float64) float64 { return x*t.Deviation[i] + t.Mean[i] })}}
	}
	return []ending{logits, {"sigmoid", eachCell(func(_ int, x float64) float64 { return 1 / (1 + math.Exp(-x)) })}}
}

func eachCell(f func(column int, x float64) float64) func([]float64) {
	return func(row []float64) {
		for i, x := range row {
			row[i] = f(i, x)
		}
	}
}

func logSoftmax(row []float64) {
	top, total := slices.Max(row), 0.0
	for _, x := range row {
		total += math.Exp(x - top)
	}
	for i := range row {
		row[i] -= top + math.Log(total)
	}
}
