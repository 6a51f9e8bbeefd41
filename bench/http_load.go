//go:build linux

package main

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/graphfold/graphfold/internal/loadtest"
)

type loadCommand struct {
	served
	python
	Only        string        `enum:"molecules,nodes,both" default:"both"`
	Connections int           `default:"16"`
	Distinct    int           `default:"40000" help:"The molecules, or nodes, that are asked about in turn."`
	Time        time.Duration `default:"5s" help:"Of each server's load, after a second of warming up."`
	AsLinked    bool          `help:"Run the linker's own file, and not a copy of it."`
	NoPeer      bool          `help:"Time only graphfold."`
}

func (c *loadCommand) Run(dir scratch) error {
	if err := cmp.Or(c.find(), c.prepare(dir)); err != nil {
		return err
	}
	if !c.AsLinked {
		if err := c.install(dir); err != nil {
			return err
		}
	}
	table := newTable()
	table.line("%d connections\trequests/s\tgraphfold's lead\tmedian ms\tp99 ms\tpeak RSS MB\tRSS MB\tof it files\tready ms\tmedian, largest difference", c.Connections)
	if c.Only != "nodes" {
		subject, err := c.molecules(dir, c.Distinct)
		if err != nil {
			return err
		} else if err := c.compare(dir, table, "molecules", subject, map[string][]string{"PyG": {"molecules", subject.Path}}); err != nil {
			return err
		}
	}
	if c.Only != "molecules" {
		subject, g, err := c.nodes(dir, c.Distinct)
		if err != nil {
			return err
		}
		known := dir.path("known")
		peers := map[string][]string{"PyG": {"nodes", subject.Path, known}, "PyG, stored states": {"stored", subject.Path, known}}
		if err := cmp.Or(writeKnownGraph(known, g, g.Without(g.Split.Valid, g.Split.Test)), c.compare(dir, table, "nodes", subject, peers)); err != nil {
			return err
		}
	}
	return table.Flush()
}

// install copies the program, as unpacking an archive does. Linux maps a file that the linker has just written
// in far larger pieces, which adds pages to the RSS that the server never touches.
func (c *loadCommand) install(dir scratch) error {
	program, err := os.ReadFile(c.Program)
	if err != nil {
		return err
	}
	c.Program = dir.path("installed")
	file, err := os.OpenFile(c.Program, os.O_CREATE|os.O_WRONLY, 0o700)
	if err != nil {
		return err
	}
	const tarRecord = 10240
	for piece := range slices.Chunk(program, tarRecord) {
		if _, err = file.Write(piece); err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

// startServer also returns the time from the process's start to its first answer.
func startServer(cmd *exec.Cmd, subject *loadtest.Subject) (*loadtest.Process, time.Duration, error) {
	began := time.Now()
	p, err := loadtest.Start(cmd)
	if err != nil {
		return nil, 0, err
	} else if err := subject.Answer(p.Address); err != nil {
		return nil, 0, errors.Join(err, p.Stop(), p.Finish())
	}
	return p, time.Since(began), nil
}

func (c *loadCommand) compare(dir scratch, t table, what string, subject *loadtest.Subject, peers map[string][]string) error {
	var ours float64
	row := func(name string, starts int, command func() *exec.Cmd) (err error) {
		var p *loadtest.Process
		readies := make([]time.Duration, starts)
		for i := range readies {
			if p, readies[i], err = startServer(command(), subject); err == nil && i < starts-1 {
				err = errors.Join(p.Stop(), p.Finish())
			}
			if err != nil {
				return err
			}
		}
		slices.Sort(readies)
		_, cold := subject.Load(p.Address, c.Connections, time.Second)
		f, err := subject.Load(p.Address, c.Connections, c.Time)
		ours = cmp.Or(ours, f.Rate)
		t.line("%s, %s\t%.0f\t%.1fx\t%.2f\t%.2f\t%.0f\t%.0f\t%.0f\t%.0f\t%.1e, %.1e", what, name, f.Rate, ours/f.Rate, 1e3*f.Median.Seconds(), 1e3*f.P99.Seconds(),
			residentMB(p, "VmHWM"), residentMB(p, "VmRSS"), residentMB(p, "RssFile"), 1e3*readies[starts/2].Seconds(), f.Distances[len(f.Distances)/2], slices.Max(f.Distances))
		return errors.Join(cold, err, p.Stop(), p.Finish())
	}
	err := row("graphfold", 5, func() *exec.Cmd { return c.serve(subject.Path) })
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		if err == nil && !c.NoPeer {
			err = row(name, 1, func() *exec.Cmd {
				return newProcess(append([]string{c.Python, dir.path("http_peer.py")}, peers[name]...)...)
			})
		}
	}
	return err
}
