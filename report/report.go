// Package report draws one self-contained HTML page about one or several training runs.
package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// Options adjusts Build. The zero value draws only what the runs' files hold.
type Options struct {
	Data  string // a dataset's path, for the figures that need graphs
	Split string // as in model.Model.Evaluate
}

// Page is a report, ready to be written.
type Page struct {
	// LeftOut says which figures the page lacks, and why. The page says so too.
	LeftOut []string

	runs     []*run
	bundles  []*bundle
	sections []section
}

// run is a model file or a checkpoint, and what is known of it on the data.
type run struct {
	model.Checkpoint
	Path   string
	Colour colour

	data      *dataset.Dataset // nil if there is none that the model can read
	readable  []int32
	outcomes  *model.Outcomes
	nodesTest string // its score, for a model of nodes
}

// Build reads model files, checkpoints or bundles, and works out their figures. A run that does
// not fit the data is no error: it is left out of the figures that need the data.
func Build(ctx context.Context, paths []string, opts Options) (*Page, error) {
	if len(paths) == 0 {
		return nil, errors.New("a report needs a model file, a checkpoint or a bundle")
	}
	p := &Page{LeftOut: []string{}}
	for i, path := range paths {
		if err := p.load(path, nthColour(i)); err != nil {
			return nil, err
		}
	}
	p.addHistory()
	var err error
	switch {
	case opts.Data == "":
		p.addWithoutData()
	case dataset.HoldsNodes(opts.Data):
		err = p.addCompression(ctx, opts)
	default:
		err = p.addGraphs(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Page) addWithoutData() {
	if slices.ContainsFunc(p.runs, func(r *run) bool { return r.Nodes == nil }) {
		p.leaveOut("Rows by depth, memory by batch size, predictions and node vectors need the graphs: give --data.")
	}
	if p.subjects() != nil {
		p.leaveOut("Each method's scores by size, the virtual nodes and their singular values need the graph: give --data.")
	}
	p.addBundlesAlone()
}

func (p *Page) addGraphs(ctx context.Context, opts Options) error {
	for _, s := range p.subjects() {
		p.leaveOutData(s.name, opts.Data+" holds many graphs")
	}
	p.addBundlesAlone()
	if err := p.readData(ctx, opts); err != nil {
		return err
	}
	if molecules.Holds(opts.Data) {
		opts.Split = "" // their reader has split them
	}
	p.addPredictions(ctx, opts.Split)
	p.addFolding(ctx)
	p.addVectors(ctx)
	return ctx.Err()
}

func (p *Page) load(path string, shade colour) error {
	c, b, err := compress.LoadAny(path)
	if err != nil {
		return err
	} else if b != nil {
		sizes, err := b.Sizes()
		p.bundles = append(p.bundles, &bundle{b, sizes, path, shade})
		return err
	}
	if c.Progress != nil {
		c.Progress = new(model.Progress) // only that it is unfinished matters here
	}
	p.runs = append(p.runs, &run{Checkpoint: c, Path: path, Colour: shade})
	return nil
}

// Figures returns the titles of the page's figures, in order.
func (p *Page) Figures() []string {
	titles := []string{}
	for _, s := range p.sections {
		for _, c := range s.Charts {
			titles = append(titles, c.Title)
		}
	}
	return titles
}

// readData reads a dataset once for each way in which the runs read their own. A table of molecules is read for each run.
func (p *Page) readData(ctx context.Context, opts Options) (err error) {
	read := map[dataset.Options]*dataset.Dataset{}
	for _, r := range p.runs {
		var data *dataset.Dataset
		switch how := r.ReadOptions(opts.Split); {
		case r.Nodes != nil:
			continue
		case molecules.Holds(opts.Data):
			if _, err := r.Featuriser(); err != nil {
				p.leaveOutData(r.Path, err)
				continue
			}
			table, err := r.ReadMolecules(ctx, opts.Data, opts.Split, model.TableOptions{})
			if err != nil {
				return err
			}
			data = table.Dataset
		case read[how] != nil:
			data = read[how]
		default:
			if data, err = dataset.Read(ctx, opts.Data, how); err != nil {
				return err
			}
			read[how] = data
		}
		if r.readable, err = r.Readable(data); err != nil {
			p.leaveOutData(r.Path, err)
		} else {
			r.data = data
		}
	}
	return nil
}

func (p *Page) runsWithData() []*run {
	return slices.DeleteFunc(slices.Clone(p.runs), func(r *run) bool { return r.data == nil })
}

func (p *Page) leaveOut(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(p.LeftOut, reason) {
		p.LeftOut = append(p.LeftOut, reason)
	}
}

func (p *Page) leaveOutData(file string, why any) {
	p.leaveOut("Every figure of %s that needs the data: %v.", file, why)
}

// section is figures under one heading.
type section struct {
	Title, Lead string
	Charts      []*chart
}

// chart returns the section's chart with blank's title, which is blank itself the first time.
func (s *section) chart(blank chart) *chart {
	if i := slices.IndexFunc(s.Charts, func(c *chart) bool { return c.Title == blank.Title }); i >= 0 {
		return s.Charts[i]
	}
	s.Charts = append(s.Charts, &blank)
	return &blank
}

func (p *Page) add(s section) {
	if len(s.Charts) > 0 {
		p.sections = append(p.sections, s)
	}
}
