//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/graphfold/graphfold/internal/loadtest"
)

type soakCommand struct {
	served
	Time   time.Duration `default:"10m"`
	Pause  time.Duration `default:"20ms" help:"Between the requests of each of eight steady clients."`
	Period time.Duration `default:"4s" help:"Between reloads, and between bursts."`
	Race   bool          `help:"Build the server with the race detector, whose own memory is then part of the figures."`
}

// mostGrowth is how far a later fifth's median RSS may lie above the second's.
const mostGrowth = 1.1

// leastBursts must fall in a fifth for its median to be judged. With fewer, it depends on where they fell.
const leastBursts = 5

func (c *soakCommand) Run(dir scratch) error {
	var buildFlags []string
	if c.Race {
		c.Program, buildFlags = "", []string{"-race"}
	}
	if err := c.prepare(dir, buildFlags...); err != nil {
		return err
	}
	molecules, err := c.molecules(dir, 5000)
	if err != nil {
		return err
	}
	nodes, _, err := c.nodes(dir, 5000)
	if err != nil {
		return err
	}
	server, err := loadtest.Start(c.serve(append([]string{molecules.Path, nodes.Path}, loadtest.SoakFlags...)...))
	if err != nil {
		return err
	}
	const parts, samplesEach = 5, 100
	medians := make(chan []float64)
	go func() {
		var found []float64
		for range parts {
			samples := make([]float64, samplesEach)
			for i := range samples {
				samples[i] = residentMB(server, "VmRSS")
				time.Sleep(c.Time / (parts * samplesEach))
			}
			found = append(found, median(samples))
		}
		medians <- found
	}()
	soak := loadtest.Soak{Server: server, Subjects: []*loadtest.Subject{molecules, nodes}, Duration: c.Time, Pause: c.Pause, Period: c.Period}
	tally, err := soak.Run()
	resident := <-medians
	fmt.Printf("%+v\nmedian RSS of each fifth, MB: %.0f\n", tally, resident)
	if err == nil && c.Time/parts >= leastBursts*c.Period && slices.Max(resident[2:]) > mostGrowth*resident[1] {
		err = fmt.Errorf("memory grew from %.0f to %.0f MB", resident[1], slices.Max(resident[2:]))
	}
	return err
}
