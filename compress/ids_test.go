package compress

import "testing"

func TestARowHasOneID(t *testing.T) {
	find := (&Bundle{Summary: Summary{Known: 11}}).finder()
	for id, want := range map[string]int32{"0": 0, "7": 7, "10": 10, "11": -1, "": -1, "00": -1, "07": -1, "+7": -1, "-0": -1, "7a": -1, "1_0": -1, "new": -1} {
		if got := find(id); got != want {
			t.Errorf("%q is %d, want %d", id, got, want)
		}
	}
}
