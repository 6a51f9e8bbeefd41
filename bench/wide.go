//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/graphfold/graphfold/internal/cache"
)

type wideCommand struct {
	Data string `arg:"" type:"existingdir" help:"A folder with graphs/, tu/, nodes/ and molecules/, as for the tests."`
	Peer string `arg:"" type:"existingfile" help:"The script pyg_nodes.py."`
	programs
	Parts []string `default:"graphs,nodes,readers,start,commands,library,http" enum:"graphs,nodes,readers,start,commands,library,http"`

	dir  scratch
	gaps []gap
}

// gap is the time of one case, beside its yardstick's.
type gap struct {
	name    string
	seconds float64
	against yardstick
}

// yardstick is a peer or a limit. A case's speed should be at least bar times its speed. The zero value is none.
type yardstick struct {
	name         string
	seconds, bar float64
}

func peer(name string, seconds float64) yardstick  { return yardstick{name, seconds, 2} }
func limit(name string, seconds float64) yardstick { return yardstick{name, seconds, 0.5} }

func (g gap) ratio() float64 { return g.against.seconds / g.seconds }

func (g gap) margin() float64 {
	if g.against.name == "" {
		return math.Inf(1)
	}
	return g.ratio() / g.against.bar
}

func (g gap) String() string {
	line := fmt.Sprintf("%s\t%.4g\t", g.name, 1e3*g.seconds)
	if g.against.name == "" {
		return line + "nothing"
	}
	return line + fmt.Sprintf("%s\t%.4g\t%.2f\t%g", g.against.name, 1e3*g.against.seconds, g.ratio(), g.against.bar)
}

func (c *wideCommand) note(name string, seconds float64, against yardstick) {
	c.gaps = append(c.gaps, gap{name, seconds, against})
	log.Print(c.gaps[len(c.gaps)-1])
}

func (c *wideCommand) Run(dir scratch) error {
	c.dir = dir
	if err := cmp.Or(c.prepare(dir), os.Setenv(cache.FolderVariable, "off")); err != nil {
		return err
	}
	parts := map[string]func(){
		"graphs": c.graphs, "nodes": c.nodes, "readers": c.readers, "start": c.start, "commands": c.commands, "library": c.library, "http": c.http,
	}
	for _, part := range c.Parts {
		parts[part]()
	}
	slices.SortStableFunc(c.gaps, func(a, b gap) int { return cmp.Compare(a.margin(), b.margin()) })
	t := newTable()
	t.line("case\tms\tagainst\tms\tratio\tbar")
	for _, g := range c.gaps {
		t.line("%v", g)
	}
	return t.Flush()
}
