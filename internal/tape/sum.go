package tape

import "github.com/graphfold/graphfold/internal/backend"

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

// Share stores the sum of the terms as a value that any number of operations may read.
func (t *Tape) Share(terms ...*Value) *Value {
	sum := t.Sum(terms...)
	t.store(sum)
	sum.shared = true
	return sum
}

// Release says that all that is made from these shared values has been stored. It passes over nil, and values that are not shared.
func (t *Tape) Release(shared ...*Value) {
	for _, v := range shared {
		if v != nil && v.shared && !t.training {
			t.arena.Free(v.held...)
			v.held = nil
		}
	}
}
