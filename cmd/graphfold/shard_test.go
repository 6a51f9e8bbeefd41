package main

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// sameToRounding compares the words and numbers of two outputs. Rows that are folded with others round otherwise.
func sameToRounding(a, b string) bool {
	cells := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\n", ",\n,"), ",") }
	return slices.EqualFunc(cells(a), cells(b), func(a, b string) bool {
		x, badX := strconv.ParseFloat(a, 64)
		y, badY := strconv.ParseFloat(b, 64)
		return a == b || badX == nil && badY == nil && math.Abs(x-y) < 1e-5
	})
}

func TestShardsJoinIntoTheWhole(t *testing.T) {
	run := func(args ...string) string {
		c, log := exec.Command("graphfold", args...), new(strings.Builder)
		c.Stderr = log
		out, err := c.Output()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, log)
		}
		return string(out)
	}
	examples, model, bundle := filepath.Dir(example)+"/", filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "bundle")
	check := func(model, data string, shards int) {
		header, want, _ := strings.Cut(run("predict", model, examples+data), "\n")
		var joined string
		for i := range shards {
			own, rows, _ := strings.Cut(run("predict", model, examples+data, "--shard", strconv.Itoa(i)+"/"+strconv.Itoa(shards)), "\n")
			if excess := strings.Count(rows, "\n") - strings.Count(want, "\n")/shards; own != header || excess < 0 || excess > 1 {
				t.Errorf("%s: shard %d has the header %q, and %d rows over its share", data, i, own, excess)
			}
			joined += rows
		}
		if !sameToRounding(joined, want) {
			t.Errorf("%s: the shards differ from the whole", data)
		}
	}
	for _, data := range []string{"logp.csv", "nci", "accounts"} {
		run("train", examples+data, "--width", "8", "--epochs", "1", "-o", model)
		check(model, data, 3)
	}
	run("compress", model, examples+"accounts", "--method", "full", "-o", bundle)
	check(bundle, "new_accounts", 7)
}
