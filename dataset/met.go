package dataset

import "slices"

// Met records the molecules or nodes that shaped a model, so that none of them is later scored as a test.
type Met struct {
	Trained, Validated Roll
	Inherited          Roll // by fine-tuning a model that had learnt one of the same targets from them
}

// mostMet keeps the record within what a safetensors header may hold.
const mostMet = 8_000_000

// NewMet records a training's examples by their identities, or none if they are too many.
func NewMet(identity func(example int32) uint64, train, valid []int32, inherited Roll) Met {
	if len(train)+len(valid)+len(inherited) > mostMet {
		return Met{}
	}
	rollOf := func(examples []int32) Roll {
		r := make(Roll, len(examples))
		for i, example := range examples {
			r[i] = identity(example)
		}
		return r.sorted()
	}
	return Met{rollOf(train), rollOf(valid), inherited}
}

// Learnt lists the examples whose labels the weights were fitted to.
func (m Met) Learnt() Roll { return slices.Concat(m.Trained, m.Inherited).sorted() }

// Regroup moves each example of a split that shaped the model to the part in which it did so.
func (m Met) Regroup(identity func(example int32) uint64, given *Split) (regrouped *Split, moved int) {
	const train, valid = 0, 1
	regrouped, learnt := &Split{Name: given.Name}, m.Learnt()
	parts := regrouped.parts()
	for from, examples := range given.parts() {
		for _, example := range *examples {
			to := from
			if id := identity(example); learnt.Has(id) {
				to = train
			} else if m.Validated.Has(id) {
				to = min(from, valid)
			}
			if *parts[to] = append(*parts[to], example); to != from {
				moved++
			}
		}
	}
	for _, part := range parts {
		slices.Sort(*part)
	}
	return regrouped, moved
}

// Roll is the ascending identities of some examples.
type Roll []uint64

func (r Roll) sorted() Roll {
	slices.Sort(r)
	return slices.Compact(r)
}

// Has reports whether an example is listed.
func (r Roll) Has(identity uint64) bool {
	_, found := slices.BinarySearch(r, identity)
	return found
}
