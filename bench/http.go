//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

type httpCommand struct {
	Load loadCommand `cmd:"" help:"Time single requests, beside a plain Python server with PyG."`
	Soak soakCommand `cmd:"" help:"Check every answer through reloads, bad bodies, slow clients and overload."`
}

// served is what both commands put behind a server.
type served struct {
	Model  string `arg:"" type:"existingfile" help:"A GIN in OGB's form, with OGB's features."`
	SMILES string `arg:"" name:"smiles" type:"existingfile" help:"A list of SMILES, or a CSV file with a smiles column."`
	Bundle string `arg:"" type:"existingfile" help:"A bundle of a GCN, made with --known train."`
	Nodes  string `arg:"" type:"existingdir" help:"Its graph, whose ids are its rows."`
	programs
}

// install copies the program, as unpacking an archive does. Linux maps a file that the linker has just written
// in far larger pieces, which adds pages to the RSS that the server never touches.
func (s *served) install(dir string) error {
	program, err := os.ReadFile(s.Program)
	if err != nil {
		return err
	}
	s.Program = filepath.Join(dir, "installed")
	file, err := os.OpenFile(s.Program, os.O_CREATE|os.O_WRONLY, 0o700)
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

func (s *served) molecules(dir string, count int) (*loadtest.Subject, error) {
	m, err := model.Load(s.Model)
	if err != nil {
		return nil, err
	}
	lines, err := sampleSMILES(s.SMILES, count)
	if err != nil {
		return nil, err
	}
	var smiles []string
	for _, line := range lines {
		smiles = append(smiles, string(line))
	}
	return loadtest.Molecules(dir, m, smiles)
}

func (s *served) nodes(dir string, count int) (*loadtest.Subject, *nodes.Graph, error) {
	b, err := compress.Load(s.Bundle)
	if err != nil {
		return nil, nil, err
	}
	data, err := dataset.ReadNodes(context.Background(), s.Nodes, nodes.ReadOptions(b.Model, ""))
	if err != nil {
		return nil, nil, err
	}
	g, err := nodes.Bind(b.Model, data)
	if err != nil {
		return nil, nil, err
	} else if g.Split = data.Split; g.Split == nil {
		return nil, nil, errors.New("the graph needs a split of its own")
	}
	subject, err := loadtest.Nodes(dir, b, g, count)
	return subject, g, err
}

func (s *served) command(args ...string) *exec.Cmd {
	return exec.Command(s.Program, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
}

// residentMB returns a line of a process's status, such as VmRSS or its peak, VmHWM.
func residentMB(p *loadtest.Process, key string) (kB float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, line, _ := strings.Cut(string(status), key+":")
	_, _ = fmt.Sscan(line, &kB)
	return kB * 1024 / 1e6
}

type loadCommand struct {
	served
	Only        string        `enum:"molecules,nodes,both" default:"both"`
	Connections int           `default:"16"`
	Distinct    int           `default:"40000" help:"The molecules, or nodes, that are asked about in turn."`
	Time        time.Duration `default:"5s" help:"Of each server's load, after a second of warming up."`
	AsLinked    bool          `help:"Run the linker's own file, and not a copy of it."`
	NoPeer      bool          `help:"Time only graphfold."`
}

func (c *loadCommand) Run() error {
	dir, err := c.prepare()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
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
		} else if err := c.compare(table, "molecules", subject, map[string][]string{"PyG": {"molecules", subject.Path}}); err != nil {
			return err
		}
	}
	if c.Only != "molecules" {
		subject, g, err := c.nodes(dir, c.Distinct)
		if err != nil {
			return err
		}
		known := filepath.Join(dir, "known")
		peers := map[string][]string{"PyG": {"nodes", subject.Path, known}, "PyG, stored states": {"stored", subject.Path, known}}
		if err := cmp.Or(writeKnownGraph(known, g), c.compare(table, "nodes", subject, peers)); err != nil {
			return err
		}
	}
	return table.Flush()
}

// writeKnownGraph saves the training nodes for the peer, so that it need not parse text to start.
func writeKnownGraph(path string, g *nodes.Graph) error {
	part, width := g.Without(g.Split.Valid, g.Split.Test), g.Data.Width
	var ids, features, edges []float32
	for _, place := range graph.Numbers(len(part.Nodes)) {
		v := part.Nodes[place]
		ids, features = append(ids, float32(v)), append(features, g.Data.Features[int(v)*width:][:width]...)
		from, _ := part.Edges.Into(place)
		for _, u := range from {
			edges = append(edges, float32(u), float32(place))
		}
	}
	return tensorfile.Write(path, tensorfile.File{Tensors: map[string]tensorfile.Tensor{
		"ids": {Shape: []int{len(ids)}, Data: ids}, "features": {Shape: []int{len(ids), width}, Data: features}, "edges": {Shape: []int{len(edges) / 2, 2}, Data: edges},
	}})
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

func (c *loadCommand) compare(t table, what string, subject *loadtest.Subject, peers map[string][]string) error {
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
	err := row("graphfold", 5, func() *exec.Cmd { return c.command(subject.Path) })
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		if err == nil && !c.NoPeer {
			err = row(name, 1, func() *exec.Cmd {
				return peerCommand(append([]string{c.Python, "bench/http_peer.py"}, peers[name]...)...)
			})
		}
	}
	return err
}
