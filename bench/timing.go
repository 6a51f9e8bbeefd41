//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

func seconds(job func()) float64 {
	start := time.Now()
	job()
	return time.Since(start).Seconds()
}

// times returns the seconds of so many runs.
func times(runs int, job func()) []float64 {
	all := make([]float64, runs)
	for i := range all {
		all[i] = seconds(job)
	}
	return all
}

// briefly returns the seconds of the fastest run that begins within a moment. peer_clock.py does the same.
func briefly(job func()) float64 {
	const moment = 500 * time.Millisecond
	least := math.Inf(1)
	for start := time.Now(); time.Since(start) < moment; {
		least = min(least, seconds(job))
	}
	return least
}

// together runs a job on so many goroutines.
func together(count int, job func() error) error {
	var all sync.WaitGroup
	errs := make([]error, count)
	for i := range errs {
		all.Go(func() { errs[i] = job() })
	}
	all.Wait()
	return cmp.Or(errs...)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func mean[T any](runs []T, figure func(T) float64) (mean float64) {
	for _, run := range runs {
		mean += figure(run) / float64(len(runs))
	}
	return mean
}

// spread formats the mean and, of several runs, the sample deviation.
func spread[T any](runs []T, decimals int, figure func(T) float64) string {
	centre, n := mean(runs, figure), float64(len(runs))
	variance := mean(runs, func(run T) float64 { return math.Pow(figure(run)-centre, 2) }) * n / (n - 1)
	return strings.TrimSuffix(fmt.Sprintf("%.*f ± %.*f", decimals, centre, decimals, math.Sqrt(variance)), " ± NaN")
}
