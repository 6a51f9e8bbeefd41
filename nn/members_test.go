package nn

import (
	"reflect"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/gputest"
)

func TestMembersLearnAsIfAlone(t *testing.T) {
	t.Run("cpu", func(t *testing.T) { expectMembersApart(t, func() backend.Backend { return cpu.New(2) }) })
	t.Run("gpu", func(t *testing.T) {
		expectMembersApart(t, func() backend.Backend { return gputest.Open(t, backend.F32) })
	})
}

func expectMembersApart(t *testing.T, open func() backend.Backend) {
	tr := randomTrial(1, 12, Architecture{Model: "gin", Layers: 2, Width: 20, Dropout: 0.2})
	// train takes the members of these seeds through one batch in turn, and returns their losses and outputs.
	train := func(seeds ...uint64) (results [][]float32) {
		device := open()
		defer device.Close()
		first := New(device, tr.config, tr.config.InitialWeights(seeds[0]))
		b, learners := tr.batch(first), []*Learner{NewLearner(first, SquaredError, 0.01)}
		for _, seed := range seeds[1:] {
			learners = append(learners, NewLearner(first.NewMember(tr.config.InitialWeights(seed)), SquaredError, 0.01))
		}
		for range 3 {
			for _, l := range learners {
				l.Step(b, tr.labels)
			}
		}
		for _, l := range learners {
			results = append(results, append(l.Losses(), infer(l.network, b)...))
		}
		return results
	}
	if got, want := train(1, 2), append(train(1), train(2)...); !reflect.DeepEqual(got, want) || reflect.DeepEqual(got[0], got[1]) {
		t.Errorf("together the members give %v, and alone %v", got, want)
	}
}
