package loadtest

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Figures are those of one spell of load.
type Figures struct {
	Rate        float64 // requests a second
	Median, P99 time.Duration
	// Distances holds each answer's largest difference from the library's, in ascending order.
	Distances []float64
}

// Load sends the subject's single items in turn, on connections that each wait for an answer before they send
// again. Answers are read once the clock has stopped. Any status but 200 is an error.
func (s *Subject) Load(address string, connections int, duration time.Duration) (f Figures, err error) {
	type sample struct {
		question int
		latency  time.Duration
		body     []byte
	}
	var sent atomic.Int64
	var clients sync.WaitGroup
	samples, errs, start := make([][]sample, connections), make([]error, connections), time.Now()
	for i := range connections {
		clients.Go(func() {
			c := Client{Address: address}
			defer c.Close()
			for errs[i] == nil && time.Since(start) < duration {
				question, began := int(sent.Add(1))%len(s.singles), time.Now()
				var body []byte
				body, errs[i] = c.Ask(s.singles[question].request)
				samples[i] = append(samples[i], sample{question, time.Since(began), bytes.Clone(body)})
			}
		})
	}
	clients.Wait()
	f.Rate = float64(sent.Load()) / time.Since(start).Seconds()
	var latencies []time.Duration
	for _, one := range slices.Concat(samples...) {
		latencies = append(latencies, one.latency)
		f.Distances = append(f.Distances, distance(one.body, func(string) []float64 { return s.singles[one.question].want[0] }))
	}
	slices.Sort(latencies)
	slices.Sort(f.Distances)
	f.Median, f.P99 = latencies[len(latencies)/2], latencies[len(latencies)*99/100]
	return f, errors.Join(errs...)
}

// Answer waits for one answer, which shows that a server is ready.
func (s *Subject) Answer(address string) error {
	c := Client{Address: address}
	defer c.Close()
	_, err := c.Ask(s.singles[0].request)
	return err
}
