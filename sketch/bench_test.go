package sketch

import (
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/testenv"
)

func BenchmarkColoursOfMolhiv(b *testing.B) {
	data, err := dataset.Read(b.Context(), testenv.Data(b, "graphs/ogbg_molhiv"), dataset.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := ColoursOf(b.Context(), data.Graphs, 5); err != nil {
			b.Fatal(err)
		}
	}
}
