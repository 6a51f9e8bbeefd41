package tape

import (
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
)

// Sum adds values of one shape.
func (t *Tape) Sum(terms ...*Value) *Value {
	if _, _, direct := backend.Gatherable(terms[0].rows); len(terms) == 1 && !direct {
		return terms[0]
	}
	sum := new(backend.Sum)
	var lazy []*Value // those whose own backward steps will read the sum's gradient
	for _, term := range terms {
		sum.Terms = append(sum.Terms, term.rows)
		if _, _, direct := backend.Gatherable(term.rows); !direct {
			lazy = append(lazy, term)
		}
	}
	out := t.derive(sum, func(out *Value) {
		grad := t.storedGrad(out)
		for i, term := range terms {
			if _, _, direct := backend.Gatherable(sum.Terms[i]); direct {
				t.device.PassBack(sum.Terms[i], grad, t.sinkFor(term))
			} else {
				term.grad = grad
			}
		}
		if out.heir != out {
			passBack(out.heir, out, grad)
		}
	}, terms...)
	for _, term := range lazy {
		if term.heir.step < out.heir.step {
			out.heir = term.heir
		}
	}
	return out
}

// Join puts values side by side. None of them may be shared or an activation.
func (t *Tape) Join(parts ...*Value) *Value {
	if len(parts) == 1 {
		return parts[0]
	}
	sum, starts := new(backend.Sum), []int{0}
	for i, part := range parts {
		_, cols := part.rows.Shape()
		starts = append(starts, starts[i]+cols)
	}
	for i, part := range parts {
		sum.Terms = append(sum.Terms, &backend.Shift{X: part.rows, By: starts[i], Cols: starts[len(parts)]})
	}
	return t.derive(sum, func(out *Value) {
		grad := t.storedGrad(out)
		for i, part := range parts {
			t.device.Store(t.sinkFor(part).Grad, &backend.Shift{X: grad, By: -starts[i], Cols: starts[i+1] - starts[i]})
		}
	}, parts...)
}

// Share stores the sum of the terms as a value that any number of operations may read.
func (t *Tape) Share(terms ...*Value) *Value {
	if len(terms) == 1 && terms[0].shared {
		return terms[0]
	}
	if len(terms) == 1 && terms[0].constant {
		return t.share(terms[0])
	}
	return t.share(t.Sum(terms...))
}

func (t *Tape) share(v *Value) *Value {
	t.store(v)
	v.shared, t.shared = true, append(t.shared, v)
	return v
}

// KeepOnly says that no shared value but these will be read again, even through an expression.
func (t *Tape) KeepOnly(kept ...*Value) {
	t.shared = slices.DeleteFunc(t.shared, func(v *Value) bool {
		done := !slices.Contains(kept, v)
		if done && !t.training {
			t.arena.Free(v.held...)
		}
		return done
	})
}
