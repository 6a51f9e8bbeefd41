package report

import (
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// chart is one figure. Its title, note and legend may hold users' text, so the
// page sets them, and only numbers and our own labels are drawn.
type chart struct {
	Title, Note string
	Series      []series
	x, y        axis
	diagonal    bool // both axes have one range, and y = x is drawn
}

type point struct{ X, Y, Weight float64 }

type series struct {
	Name   string // in the legend, unless it is empty
	Colour colour
	Mark   mark
	size   vg.Length // of a dot on each point, if any
	points []point
}

// mark is how a series is drawn, and the class of its key in the legend.
type mark string

const (
	line   mark = "line"
	dashed mark = "dashed"
	dots   mark = "dots"
	rings  mark = "rings" // with areas in proportion to the points' weights
)

// add passes over empty series.
func (c *chart) add(all ...series) {
	for _, s := range all {
		if len(s.points) > 0 {
			c.Series = append(c.Series, s)
		}
	}
}

func (c *chart) svg() (string, error) {
	p, grid := plot.New(), plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = colour(0xE8E8E8), colour(0xE8E8E8)
	p.Add(grid, c)
	var xs, ys []float64
	for _, s := range c.Series {
		for _, at := range s.points {
			xs, ys = append(xs, at.X), append(ys, at.Y)
		}
	}
	if c.diagonal {
		xs = append(xs, ys...)
		ys = xs
	}
	c.x.fit(&p.X, xs)
	c.y.fit(&p.Y, ys)

	canvas := vgsvg.New(340, 250)
	p.Draw(draw.Crop(draw.New(canvas), 2, -8, 2, -4))
	var text strings.Builder
	_, err := canvas.WriteTo(&text)
	_, element, _ := strings.Cut(text.String(), "<svg") // HTML has no place for the XML prologue
	return "<svg" + element, err
}

// Plot implements plot.Plotter.
func (c *chart) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	if c.diagonal {
		canvas.StrokeLine2(draw.LineStyle{Color: grey, Width: 1}, x(p.X.Min), y(p.Y.Min), x(p.X.Max), y(p.Y.Max))
	}
	heaviest := 0.0
	for _, s := range c.Series {
		for _, at := range s.points {
			heaviest = max(heaviest, at.Weight)
		}
	}
	for _, s := range c.Series {
		places := make([]vg.Point, len(s.points))
		for i, at := range s.points {
			places[i] = vg.Point{X: x(at.X), Y: y(at.Y)}
		}
		style := draw.LineStyle{Color: s.Colour, Width: 1.5}
		switch s.Mark {
		case dashed:
			style.Dashes = []vg.Length{3, 4}
			fallthrough
		case line:
			canvas.StrokeLines(style, places)
			if len(places) == 1 { // a line through one point would not show
				s.size = max(s.size, 4)
			}
		case rings:
			const widest = 14
			for i, at := range s.points {
				radius := vg.Length(widest * math.Sqrt(at.Weight/heaviest))
				var ring vg.Path
				ring.Move(places[i].Add(vg.Point{X: radius}))
				ring.Arc(places[i], radius, 0, 2*math.Pi)
				canvas.SetLineStyle(style)
				canvas.Stroke(ring)
			}
		}
		strokeDots(canvas, places, draw.LineStyle{Color: s.Colour, Width: s.size})
	}
}

// strokeDots draws strokes of no length, which the page gives round ends.
// As one path, they take a fifth of the bytes that circles would.
func strokeDots(canvas draw.Canvas, places []vg.Point, style draw.LineStyle) {
	var path vg.Path
	for _, at := range places {
		path.Move(at)
		path.Close()
	}
	canvas.SetLineStyle(style)
	canvas.Stroke(path)
}
