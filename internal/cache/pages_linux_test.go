package cache

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

func TestTrimReleasesPagesOnlyBeyondTheAllowance(t *testing.T) {
	f := newFixture(t)
	_, e, err := Load(t.Context(), f.Source, f.build)
	must(t, err)
	wide := Get[int64](e, "wide")
	residentKB := func() int {
		maps, _ := os.ReadFile("/proc/self/smaps")
		kB, _ := strconv.Atoi(string(regexp.MustCompile(`(?s)\.cache\n.*?Rss: +(\d+)`).FindSubmatch(maps)[1]))
		return kB
	}
	largest := slices.Max(wide)
	if Trim(); residentKB() < 8*many>>10 {
		t.Errorf("only %d kB are resident after a pass", residentKB())
	}
	Allow(1<<20 - Resident)
	defer Allow(Resident - 1<<20)
	if Trim(); residentKB() > 0 {
		t.Errorf("%d kB are still resident", residentKB())
	}
	if slices.Max(wide) != largest {
		t.Error("the values changed")
	}
}
