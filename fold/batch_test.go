package fold

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/graphfold/graphfold/internal/graphtest"
)

func TestPlansAreTheSameWhereKindsAreTooManyForATable(t *testing.T) {
	set := graphtest.Random(rand.New(rand.NewPCG(1, 1)), 20)
	plans := func() (all [2]Plan) {
		builder := Builder{Set: set, Needs: Needs{Layers: 2}}
		builder.Build(&all[0], set.All()[5:], 0)
		builder.Build(&all[1], set.All()[:9], 0)
		return all
	}
	want := plans()
	defer func(most int) { mostPlaces = most }(mostPlaces)
	mostPlaces = 0
	if got := plans(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
