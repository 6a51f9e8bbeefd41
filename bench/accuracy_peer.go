//go:build linux

package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

// trainChemprop trains for the task that graphfold found, and scores the test predictions by the same code.
func trainChemprop(program, path string, dir scratch, seed uint64, ours fit) (fit, error) {
	rows, err := readCSV(path)
	if err != nil {
		return fit{}, err
	}
	var test [][]string
	split := len(rows[0]) - 1
	for _, row := range rows[1:] {
		switch row[split] {
		case "valid":
			row[split] = "val"
		case "test":
			test = append(test, row[:split])
		}
	}
	input, out := dir.path("table.csv"), dir.path(fmt.Sprint("chemprop-", filepath.Base(path), seed))
	if err := atomicfile.Write(input, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) }); err != nil {
		return fit{}, err
	}
	task := "classification"
	if ours.Task == model.Regression {
		task = "regression"
	}
	m, _, err := watch([]string{program, "train", "-i", input, "-t", task, "--splits-column", rows[0][split], "--pytorch-seed", fmt.Sprint(seed), "--accelerator", "cpu", "-o", out})
	if err != nil {
		return fit{}, err
	}
	answers, err := readCSV(filepath.Join(out, "model_0", "test_predictions.csv"))
	if err != nil {
		return fit{}, err
	}
	predicted, predictedErr := numbersAfterSMILES(answers[1:])
	actual, actualErr := numbersAfterSMILES(test)
	if err := cmp.Or(predictedErr, actualErr); err != nil {
		return fit{}, fmt.Errorf("%s: %w", path, err)
	}
	if len(predicted) != len(actual) {
		return fit{}, fmt.Errorf("%s: Chemprop made %d test predictions, for %d labels", path, len(predicted), len(actual))
	}
	return fit{Test: model.Number(metric.Score(ours.Metric, predicted, actual, split-1).Mean), seconds: m.seconds}, nil
}

// numbersAfterSMILES reads a blank as NaN.
func numbersAfterSMILES(rows [][]string) (numbers []float64, err error) {
	for _, row := range rows {
		for _, cell := range row[1:] {
			number, err := strconv.ParseFloat(cmp.Or(cell, "NaN"), 64)
			if err != nil {
				return nil, err
			}
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}
