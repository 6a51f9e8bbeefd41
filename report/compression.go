package report

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// bundle is a row of the page's second table.
type bundle struct {
	*compress.Bundle
	compress.Sizes
	Path   string
	Colour colour
}

// subject is a model for nodes, under the name of the first file that holds it.
type subject struct {
	*model.Model
	name    string
	bundles []*bundle
}

func (p *Page) subjects() (all []*subject) {
	of := func(m *model.Model, path string) *subject {
		if i := slices.IndexFunc(all, func(s *subject) bool { return reflect.DeepEqual(s.Weights, m.Weights) }); i >= 0 {
			return all[i]
		}
		all = append(all, &subject{Model: m, name: path})
		return all[len(all)-1]
	}
	for _, r := range p.runs {
		if r.Nodes != nil {
			of(r.Model, r.Path)
		}
	}
	for _, b := range p.bundles {
		s := of(b.Model, b.Path)
		s.bundles = append(s.bundles, b)
	}
	return all
}

const compressionLead = "On the test nodes, which arrive as new together with the validation nodes. Agreement is the share of them that get " +
	"the full graph's answer. Bytes leave out weights and ids."

func (p *Page) addBundlesAlone() {
	s := section{Title: "Compression", Lead: compressionLead}
	for _, subject := range p.subjects() {
		if subject.bundles != nil {
			s.Charts = append(s.Charts, subject.tradeOffs(nil)...)
		}
	}
	p.add(s)
}

func (p *Page) addCompression(ctx context.Context, opts Options) error {
	for _, r := range p.runs {
		if r.Nodes == nil {
			p.leaveOutData(r.Path, opts.Data+" is one large graph")
		}
	}
	s := section{Title: "Compression", Lead: compressionLead + " Lines are bundles that know only the training nodes."}
	for _, subject := range p.subjects() {
		charts, err := p.study(ctx, subject, opts)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			p.leaveOutData(subject.name, err)
		}
		s.Charts = append(s.Charts, charts...)
	}
	p.add(s)
	return nil
}

// curve is some sizes of one method.
type curve struct {
	series
	at []compress.Point
}

func (p *Page) study(ctx context.Context, s *subject, opts Options) ([]*chart, error) {
	data, err := dataset.ReadNodes(ctx, opts.Data, nodes.ReadOptions(s.Model, opts.Split))
	if err != nil {
		return nil, err
	}
	c, err := compress.New(s.Model, data, opts.Split, model.RunOptions{})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	full, alone := c.Ends()
	for _, r := range p.runs {
		if r.Model == s.Model && !c.OtherSplit() {
			r.nodesTest = full.Test.String()
		}
	}
	var curves []curve
	alone.Bytes = full.Bytes
	for i, method := range compress.Methods {
		if method == compress.Full || !method.Serves(s.Network.Model) {
			continue
		}
		points, err := c.Sweep(ctx, method)
		if err != nil {
			return nil, err
		}
		curves, alone.Bytes = append(curves, curve{series{Name: string(method), Colour: nthColour(i), Mark: line, size: 3}, points}), min(alone.Bytes, points[0].Bytes)
	}
	level := func(name string, shade colour, scores compress.Scores) curve {
		return curve{series{Name: name, Colour: shade, Mark: dashed}, []compress.Point{{Bytes: alone.Bytes, Scores: scores}, {Bytes: full.Bytes, Scores: scores}}}
	}
	charts := s.tradeOffs(append(curves, level("full graph", 0x555555, full.Scores), level("no graph", grey, alone.Scores)))
	if !compress.VNG.Serves(s.Network.Model) {
		p.leaveOut("The virtual nodes of %s, and the methods vng, svd and sparse: attention has no fixed weights of edges.", s.name)
		return charts, nil
	}
	virtual, err := s.virtualCharts(ctx, c)
	return append(charts, virtual...), err
}

// tradeOffs draws the curves, and the subject's bundles as large dots.
func (s *subject) tradeOffs(curves []curve) (charts []*chart) {
	for _, b := range s.bundles {
		curves = append(curves, curve{series{Name: b.Path, Colour: b.Colour, Mark: dots, size: 9}, []compress.Point{{Bytes: b.Bytes, Scores: b.Own}}})
	}
	draw := func(label string, figure func(compress.Point) model.Number) {
		c := &chart{Title: fmt.Sprintf("Test %s by size: %s", label, s.name), x: axis{label: "kB", log: true}, y: axis{label: label}}
		for _, curve := range curves {
			for _, at := range curve.at {
				if figure(at).Defined() {
					curve.points = append(curve.points, point{X: float64(at.Bytes) / 1e3, Y: float64(figure(at))})
				}
			}
			c.add(curve.series)
		}
		if c.Series != nil {
			charts = append(charts, c)
		}
	}
	draw(string(s.Task.Metric), func(at compress.Point) model.Number { return at.Test })
	draw("agreement", func(at compress.Point) model.Number { return at.Agreement })
	return charts
}

// virtualCharts draws figures 3 and 4 of VNG's paper. The second has 1% of the nodes, or as many as a bundle of that method.
func (s *subject) virtualCharts(ctx context.Context, c *compress.Compressor) (charts []*chart, err error) {
	const shownVirtual, shownTraining = 10, 1000
	virtual, _, err := c.VirtualNodes(ctx, shownVirtual)
	if err != nil {
		return nil, err
	}
	sample, width := c.Sample(shownTraining), s.Network.Nodes.Columns()
	if points, explained, ok := principalPlane(slices.Concat(sample, virtual), width); ok {
		plane := &chart{Title: "Virtual nodes among training nodes: " + s.name, Note: "Their standardised features, on two principal axes."}
		plane.x, plane.y = principalAxis(0, explained), principalAxis(1, explained)
		plane.add(
			series{Name: fmt.Sprint(len(sample)/width, " training nodes"), Colour: nthColour(5), Mark: dots, size: 2.5, points: points[:len(sample)/width]},
			series{Name: fmt.Sprint(len(virtual)/width, " virtual nodes"), Colour: nthColour(1), Mark: dots, size: 6, points: points[len(sample)/width:]},
		)
		charts = append(charts, plane)
	}
	count := (c.Known() + 50) / 100
	if i := slices.IndexFunc(s.bundles, func(b *bundle) bool { return b.Method == compress.VNG }); i >= 0 {
		count = s.bundles[i].Rows
	}
	virtual, values, err := c.VirtualNodes(ctx, count)
	spectrum := series{Name: fmt.Sprint(len(virtual)/width, " virtual nodes"), Colour: nthColour(1), Mark: line}
	for i, value := range values {
		spectrum.points = append(spectrum.points, point{X: float64(i + 1), Y: value})
	}
	if values != nil {
		charts = append(charts, &chart{
			Title: "Singular values of the virtual adjacency: " + s.name, Note: "With no limit of rank.",
			x: axis{label: "rank", whole: true}, y: axis{label: "singular value", fromZero: true}, Series: []series{spectrum},
		})
	}
	return charts, err
}
