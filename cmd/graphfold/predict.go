package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/mpi"
	"github.com/graphfold/graphfold/screen"
)

type predictCommand struct {
	modelOnData
	Probabilities bool        `help:"For nodes or many classes, write each class's probability in place of the likeliest's name."`
	Output        string      `short:"o" placeholder:"OUT" help:"The CSV file to write (default: standard output)."`
	Shard         model.Shard `placeholder:"I/N" help:"Cut the rows into N runs, and predict only run I, counted from 0: for job arrays."`

	Top        *int   `group:"Screening" placeholder:"N" help:"Keep only the N rows with the highest predictions, the best first."`
	Lowest     bool   `group:"Screening" help:"Have --top keep the lowest, as for an IC50 or a docking score."`
	By         string `group:"Screening" placeholder:"TARGET" help:"What --top ranks by, if there are several targets."`
	Novelty    bool   `group:"Screening" help:"Add the share of a molecule's atoms whose surroundings never occurred in training."`
	Embeddings string `group:"Screening" placeholder:"NPY" help:"Also write the model's vector for each row, as a NumPy array."`
}

func (c *predictCommand) files() []string {
	return append(c.modelOnData.files(), c.Output, c.Embeddings, fmt.Sprint(c.Shard))
}

var notCSV = []string{".xlsx", ".xls", ".parquet", ".sdf", ".sd", ".mol", ".smi", ".tsv", ".gz", ".zst"}

func (c *predictCommand) check() error {
	output, _ := filepath.Abs(c.Output)
	embeddings, _ := filepath.Abs(c.Embeddings)
	switch {
	case c.Top != nil && *c.Top < 1:
		return wrongCall{fmt.Errorf("--top must be at least 1, not %d", *c.Top)}
	case c.Top == nil && (c.Lowest || c.By != ""):
		return wrongCall{errors.New("--lowest and --by need --top")}
	case isStandardOutput(c.Data): // it would read its own predictions without end
		return wrongCall{fmt.Errorf("%s is both the input and standard output", c.Data)}
	case c.Embeddings != "" && embeddings == output:
		return wrongCall{errors.New("-o and --embeddings name the same file")}
	}
	if c.Embeddings != "" {
		if err := checkOutput(graphfold.ArrayFile, c.Embeddings, c.Model, c.Data, c.Output); err != nil {
			return err
		}
	}
	if !namesFile(c.Output) {
		return nil
	}
	if err := checkOutput(graphfold.PredictionsFile, c.Output, c.Model, c.Data); err != nil {
		return err
	}
	if slices.Contains(notCSV, strings.ToLower(filepath.Ext(c.Output))) {
		return wrongCall{fmt.Errorf("predictions are written as plain CSV, which other programs would not expect in %s; end the name in .csv", c.Output)}
	}
	return nil
}

func (c *predictCommand) Run(ctx context.Context, job *mpi.Job) error {
	if job.Ranks.Leads() {
		if err := c.check(); err != nil {
			return err
		}
	}
	progress := newProgress()
	defer progress.finish()
	a, err := c.load(job, progress)
	if err != nil {
		return err
	}
	if a.model.Nodes != nil && (c.Novelty || c.Embeddings != "") {
		return wrongCall{errors.New("--novelty and --embeddings are not for the nodes of one large graph")}
	}
	// Classes have no order, so they are ranked by one's probability.
	a.opts.Probabilities = c.Probabilities || c.Top != nil && (a.model.Task.Kind == model.MultiClass || a.model.Nodes != nil)
	a.opts.Novelty, a.opts.Vectors = c.Novelty, c.Embeddings != ""
	if a.opts.Shard = c.Shard; !job.Ranks.Leads() {
		_, err := a.predict(ctx, func(*graphfold.Predictions) error { return nil })
		return err
	}

	var t *screen.Tally
	var all graphfold.Predictions
	toCSV := func(w io.Writer) (err error) {
		out := model.NewCSVWriter(w)
		if t, err = c.stream(ctx, a, progress, out.Write); out.Quoted > 0 {
			progress.note("%d cells that a spreadsheet would run as formulas gained a leading '; --json has them as they are", out.Quoted)
		}
		return err
	}
	switch {
	case namesFile(c.Output):
		err = atomicfile.Write(c.Output, toCSV)
	case c.JSON:
		t, err = c.stream(ctx, a, progress, func(p *graphfold.Predictions) error {
			all.Append(p, graph.Numbers(len(p.Errors)))
			return nil
		})
	default:
		err = toCSV(os.Stdout)
	}
	if err != nil {
		return err
	}
	progress.finish()
	c.noteTally(progress, a.model, t)
	if namesFile(c.Output) || c.JSON {
		err = c.report(t, &all, keyOf(a.model), progress.items)
	}
	if err == nil && t.Failed > 0 && t.Failed == t.Rows {
		err = errors.New("no row has a prediction")
	}
	return err
}

// stream passes the predictions to write, or only the best, and saves the embeddings of those.
func (c *predictCommand) stream(ctx context.Context, a answerer, progress *progress, write func(*graphfold.Predictions) error) (*screen.Tally, error) {
	if c.Embeddings == "" {
		return c.choose(ctx, a, progress, write)
	}
	vectors, err := screen.NewVectorFile(c.Embeddings)
	if err != nil {
		return nil, err
	}
	defer vectors.Close()
	t, err := c.choose(ctx, a, progress, func(p *graphfold.Predictions) error { return errors.Join(write(p), vectors.Write(p)) })
	if err != nil {
		return nil, err
	}
	return t, vectors.Save()
}

func (c *predictCommand) choose(ctx context.Context, a answerer, progress *progress, write func(*graphfold.Predictions) error) (*screen.Tally, error) {
	if c.Top == nil {
		return a.predict(ctx, write)
	}
	top := &screen.Top{Count: *c.Top, By: c.By, Lowest: c.Lowest}
	t, err := a.predict(ctx, top.Add)
	if err != nil {
		return nil, err
	}
	best := top.Best()
	progress.note("kept the %d of %d with the %s pred_%s", len(best.Errors), t.Rows, map[bool]string{false: "highest", true: "lowest"}[c.Lowest], top.Target())
	return t, write(best)
}

func (c *predictCommand) noteTally(p *progress, m *graphfold.Model, t *screen.Tally) {
	p.noteReading(t.Notes, nil)
	if names, named := m.Classes(); named && m.Task.Kind != model.MultiClass {
		p.note("a prediction is the probability of %q, against %q", names[1], names[0])
	}
	noteUnknown(p, t.UnknownNodes, t.SkippedEdges)
	if t.Doubtful > 0 {
		var counts []string
		commonestFirst := func(a, b string) int { return cmp.Or(t.Unseen[b]-t.Unseen[a], strings.Compare(a, b)) }
		for _, element := range slices.SortedFunc(maps.Keys(t.Unseen), commonestFirst) {
			counts = append(counts, fmt.Sprintf("%s in %d", element, t.Unseen[element]))
		}
		p.note("%d of %d %s have elements never seen in training, so their predictions are guesses, and the error column says so: %s",
			t.Doubtful, t.Rows, p.items, listed(counts))
	}
	if t.Failed > 0 {
		fate := "the error column says why"
		if c.Top != nil {
			fate = "--top leaves them out"
		}
		p.note("%d of %d %s have no prediction; %s (the first: %v)", t.Failed, t.Rows, p.items, fate, t.First)
	}
}

func (c *predictCommand) report(t *screen.Tally, all *graphfold.Predictions, key, items string) error {
	speed := float64(t.Rows-t.Failed) / t.Elapsed.Seconds()
	object := map[string]any{
		key: t.Rows, "failed": t.Failed, key + "_per_second": model.Number(speed), "rows_ratio": t.RowsRatio,
		"skipped_edges": t.SkippedEdges,
	}
	if t.Doubtful > 0 {
		object["unseen_elements"] = t.Unseen
	}
	if namesFile(c.Output) {
		object["output"] = c.Output
	} else {
		object["columns"], object["rows"] = all.Header(), jsonRows(all)
	}
	var lines summary
	lines.add("predictions", "%s", c.Output)
	if c.Embeddings != "" {
		lines.add("embeddings", "%s", c.Embeddings)
	}
	lines.add(items, "%d", t.Rows)
	lines.add("speed", "%.0f %s/s", speed, items)
	return c.print(object, lines)
}

func jsonRows(p *graphfold.Predictions) [][]any {
	rows := make([][]any, len(p.Errors))
	for g := range rows {
		p.Cells(g, func(cell string) { rows[g] = append(rows[g], cell) }, func(x float64) { rows[g] = append(rows[g], model.Number(x)) })
		var remark any
		if text := p.Remark(g); text != "" {
			remark = text
		}
		rows[g] = append(rows[g], remark)
	}
	return rows
}
