package graphfold

import (
	"math"
	"strings"
	"testing"
)

// paths returns graphs of so many lengths, with no split. Nodes have OGB's columns for atoms, or one float.
func paths(t *testing.T, asMolecules bool, first, end int) string {
	l := layout{}
	for g := first; g < end; g++ {
		l.add("raw/num-node-list", g+2)
		l.add("raw/num-edge-list", g+1)
		l.add("raw/graph-label", float64(g)+0.5)
		for v := range g + 2 {
			if v > 0 {
				l.add("raw/edge", v-1, v)
			}
			if !asMolecules {
				l.add("raw/node-feat", 0.5)
			} else if l.add("raw/node-feat", 5, 0, 2, 5, 2, 0, 2, 0, 0); v > 0 {
				l.add("raw/edge-feat", 0, 0, 0)
			}
		}
	}
	return l.zipped(t, "paths")
}

func TestAChangedFolderTestsOnlyUnseenGraphs(t *testing.T) {
	for _, asMolecules := range []bool{false, true} {
		s, _ := Preset("default")
		s.Layers, s.Width, s.Epochs = 1, 8, 1
		r, _ := trained(t, paths(t, asMolecules, 0, 20), s, TrainOptions{})
		if (r.Model.Familiar != nil) != asMolecules {
			t.Fatalf("with OGB's columns %t, the model knows %v", asMolecules, r.Model.Familiar)
		}
		for span, want := range map[[2]int]string{{0, 20}: "train 16 valid 2 test 2", {0, 25}: "train 16 valid 2 test 7", {20, 25}: "all 5"} {
			if got := sizes(t, r.Model, paths(t, asMolecules, span[0], span[1])); got != want {
				t.Errorf("graphs %v: got %s, want %s", span, got, want)
			}
		}
		e, err := Evaluate(t.Context(), r.Model, paths(t, asMolecules, 0, 25), "", RunOptions{})
		if err != nil || e.Split != "recorded" || !(math.Abs(float64(e.Score("valid")-r.Valid)) < 1e-4) {
			t.Errorf("got %+v, want a validation score of %v (%v)", e, r.Valid, err)
		}
	}
}

func TestAModelWithNoRecordOfItsGraphsSaysSo(t *testing.T) {
	m, err := Load("testdata/v2/model.safetensors")
	check(t, err)
	if e, err := Evaluate(t.Context(), m, example, "random", RunOptions{}); err != nil || !e.OtherSplit || e.Notes != nil {
		t.Errorf("under another split: %+v (%v)", e, err)
	}
	m.Training.Data.Fingerprint = "of an earlier copy"
	if e, err := Evaluate(t.Context(), m, example, "", RunOptions{}); err != nil || !strings.Contains(strings.Join(e.Notes, ""), "no record of its training graphs") {
		t.Errorf("on other data: %+v (%v)", e, err)
	}
}
