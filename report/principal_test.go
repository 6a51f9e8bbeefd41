package report

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

const checkAgainstSVD = `
import json, sys
import numpy as np

given = json.load(sys.stdin)
x = np.array(given["cells"], dtype=np.float32).astype(float).reshape(-1, given["width"])
u, s, _ = np.linalg.svd(x - x.mean(0), full_matrices=False)
want, got = (u * s)[:, :2], np.array([[p["X"], p["Y"]] for p in given["points"]])
np.testing.assert_allclose(got * np.sign((got * want).sum(0)), want, atol=1e-4)  # an axis may point either way
np.testing.assert_allclose(given["explained"], s[:2] ** 2 / (s ** 2).sum(), rtol=1e-6)
`

func TestThePrincipalPlaneIsNumPys(t *testing.T) {
	python, rng := testenv.Python(t), rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{400, 60}, {5, 30}, {50, 2}} {
		width := shape[1]
		cells := make([]float32, shape[0]*width)
		for i := range cells {
			cells[i] = float32(10 + rng.NormFloat64()/math.Sqrt(float64(1+i%width)))
		}
		points, explained, ok := principalPlane(cells, width)
		given, err := json.Marshal(map[string]any{"cells": cells, "width": width, "points": points, "explained": explained})
		if err != nil || !ok {
			t.Fatal(shape, err, ok)
		}
		check := exec.Command(python, "-c", checkAgainstSVD)
		check.Stdin = bytes.NewReader(given)
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", shape, err, output)
		}
	}
}

func TestPointsOnALineHaveNoSecondAxis(t *testing.T) {
	points, explained, ok := principalPlane([]float32{0, 0, 7, 3, 4, 7, 6, 8, 7}, 3)
	if !ok {
		t.Fatal("no plane")
	}
	if off := math.Abs(math.Abs(points[0].X)-5) + math.Abs(points[1].X) + math.Abs(points[0].Y) + math.Abs(explained[0]-1); !(off < 1e-9) {
		t.Errorf("got %v, explaining %v; want ±5, 0 and ∓5 on the first axis", points, explained)
	}
	if _, _, ok := principalPlane([]float32{1, 2, 1, 2}, 2); ok {
		t.Error("equal rows were given a plane")
	}
}
