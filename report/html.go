package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"github.com/graphfold/graphfold/nn"
)

//go:embed page.html
var layout string

// WriteHTML writes the page. It has no scripts, and refers to no other file.
func (p *Page) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"svg": trustedSVG}).Parse(layout)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Runs": p.runs, "Bundles": p.bundles, "Sections": p.sections, "LeftOut": p.LeftOut})
}

// trustedSVG is all that goes into the page unescaped. A chart draws no text of users'.
func trustedSVG(c *chart) (template.HTML, error) {
	svg, err := c.svg()
	return template.HTML(svg), err
}

// The rest are the cells of a run's row in the page's table.

func (r *run) Shape() string {
	shape := fmt.Sprintf("%s %d × %d", r.Network.Model, r.Network.Layers, r.Network.Width)
	if r.Network.Form != nn.OGB {
		shape += fmt.Sprintf(", %s form", r.Network.Form)
	}
	if r.Network.VirtualNode {
		shape += ", virtual node"
	}
	return shape
}

func (r *run) Test() string {
	if r.nodesTest != "" {
		return r.nodesTest
	}
	if r.outcomes == nil || r.outcomes.Name != "test" || r.outcomes.OtherSplit {
		return "–"
	}
	return r.outcomes.Score.String()
}

func (r *run) Rows() string {
	return fmt.Sprintf("%.1f%%", 100*r.Training.RowsRatio())
}

func (r *run) Activations() string {
	return fmt.Sprintf("%.2f MB", float64(r.Training.ActivationBytes())/1e6)
}
