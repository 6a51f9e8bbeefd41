package dataset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// nodeTable reads a table with a row for each node, in one pass.
type nodeTable struct {
	*Nodes
	opts        NodeOptions
	featureFile file // cleared if the features are columns after all
	r           *table.Reader

	head     *block // the first rows, which tell the roles
	surveys  []columnSurvey
	surveyed int // rows
	taken    []bool

	idColumns, labelColumns, featureColumns []int
	inferred                                bool  // nobody named the features
	emptyColumns                            []int // no features, provided that they stay empty
	split                                   tableSplit

	ids    idCandidates
	labels textColumn // if there is one column of them
	// These hold a part for each block, to be joined at the end.
	features, flags [][]float32
}

func (t *nodeTable) read(ctx context.Context, r *table.Reader) error {
	t.r, t.Notes = r, append(t.Notes, r.Notes...)
	if err := t.chooseRoles(); err != nil {
		return r.WithNotes(err)
	}
	if err := t.nameFeatures(); err != nil {
		return err
	}
	t.ids = idCandidates{path: r.Name}
	for _, column := range t.idColumns {
		t.ids.columns = append(t.ids.columns, &idColumn{name: r.Label(column)})
	}
	if err := eachBlock(ctx, r, t.head, t.parseBlock); err != nil {
		return err
	}
	t.Features, t.Labels.Values = slices.Concat(t.features...), slices.Concat(t.flags...)
	t.head, t.features, t.flags = nil, nil, nil
	t.ids.index(t.Count)
	return cmp.Or(t.finishLabels(), t.refuseCopyOfLabel(), t.split.finish(t.Nodes, r.Name, t.opts))
}

func (t *nodeTable) nameFeatures() error {
	for _, column := range t.featureColumns {
		name, survey := t.r.Label(column), t.surveys[column]
		if survey.kind != vectorKind {
			t.FeatureNames = append(t.FeatureNames, name)
			continue
		}
		for i := range survey.width {
			t.FeatureNames = append(t.FeatureNames, fmt.Sprintf("%s[%d]", name, i))
		}
	}
	t.Width = len(t.FeatureNames)
	for _, column := range slices.Concat(t.featureColumns, t.labelColumns) {
		if err := table.CheckUTF8(t.r.Columns[column]); err != nil {
			return fmt.Errorf("%s: %w", t.r.Name, err)
		}
	}
	return nil
}

func (t *nodeTable) parseBlock(b *block) (keep func()) {
	numbers := make([][]float64, len(t.featureColumns))
	for i, column := range t.featureColumns {
		if t.surveys[column].kind != vectorKind {
			numbers[i] = b.Columns[column].Numbers()
		}
	}
	const mostAhead = 1 << 20 // one long vector does not vouch for the rest
	features := make([]float32, 0, min(b.sound*t.Width, mostAhead))
	var flags []float32
	for row := 0; row < b.sound; row++ {
		var err error
		if flags, err = t.appendFlags(flags, b, row); err == nil {
			features, err = t.appendFeatures(features, b, row, numbers)
		}
		if err != nil {
			b.failAt(row, err)
		}
	}
	return func() {
		t.features, t.flags = append(t.features, features), append(t.flags, flags)
		for row, line := range b.Lines[:b.sound] {
			for i, column := range t.idColumns {
				t.ids.columns[i].add(b.Columns[column].Cell(row), line)
			}
			if len(t.labelColumns) == 1 {
				t.labels.add(b.Columns[t.labelColumns[0]].Cell(row))
			}
			t.split.add(t.r, b, row)
		}
		t.Count += b.sound
	}
}

// appendFlags reads a row's labels, if they are in several columns.
func (t *nodeTable) appendFlags(flags []float32, b *block, row int) ([]float32, error) {
	if len(t.labelColumns) == 1 {
		return nil, nil
	}
	for _, column := range t.labelColumns {
		flag, err := parseFlag(t.r.Number, b.Columns[column].Cell(row))
		if err != nil {
			return nil, fmt.Errorf("%q: %w, as each of several targets must be", t.r.Label(column), err)
		}
		flags = append(flags, flag)
	}
	return flags, nil
}

// appendFeatures reads a row's features, given the Numbers of each of their columns that holds no vectors.
func (t *nodeTable) appendFeatures(features []float32, b *block, row int, numbers [][]float64) (_ []float32, err error) {
	for i := 0; ; i++ {
		var taken int
		features, taken = appendKnown(features, numbers[i:], row)
		if i += taken; i == len(numbers) {
			break
		}
		column := t.featureColumns[i]
		if features, err = t.appendFeature(features, b.Columns[column].Cell(row), &t.surveys[column]); err != nil {
			return nil, t.badFeature(column, err)
		}
	}
	for _, column := range t.emptyColumns {
		if !table.IsMissing(b.Columns[column].Cell(row)) {
			return nil, t.badFeature(column, fmt.Errorf("it has a value here, but none in the first %d rows", t.surveyed))
		}
	}
	return features, nil
}

// appendKnown takes a row's numbers as far as the first column that has none for it.
func appendKnown(features []float32, columns [][]float64, row int) (_ []float32, taken int) {
	room := slices.Grow(features, len(columns))[:len(features)+len(columns)]
	added := room[len(features):]
	for i, numbers := range columns {
		if row >= len(numbers) || math.IsNaN(numbers[row]) {
			return room[:len(features)+i], i
		}
		added[i] = float32(numbers[row])
	}
	return room, len(columns)
}

func (t *nodeTable) appendFeature(features []float32, cell []byte, survey *columnSurvey) ([]float32, error) {
	if survey.kind != vectorKind {
		x, err := parseValue(t.r.Number, cell)
		return append(features, float32(x)), err
	}
	longer, err := appendVector(features, cell)
	if width := len(longer) - len(features); err == nil && width != survey.width {
		err = fmt.Errorf("the vector has %d numbers, but the first has %d", width, survey.width)
	}
	return longer, err
}

func (t *nodeTable) badFeature(column int, err error) error {
	if t.inferred && t.opts.Like == nil {
		err = fmt.Errorf("%w; mend it, or leave the column out with --ignore", err)
	}
	return fmt.Errorf("%q: %w", t.r.Label(column), err)
}

func (t *nodeTable) finishLabels() error {
	if len(t.labelColumns) == 0 {
		return nil
	}
	t.notef("the labels are in %s", t.r.Labels(t.labelColumns))
	if len(t.labelColumns) > 1 {
		t.Labels.Name, t.Labels.Multi = defaultLabel, true
		for _, column := range t.labelColumns {
			t.Labels.Classes = append(t.Labels.Classes, t.r.Label(column))
		}
		return nil
	}
	name := t.r.Label(t.labelColumns[0])
	if err := t.setTextLabels(t.r.Name, name, &t.labels, t.opts.Like != nil && t.opts.Like.Multi); err != nil {
		return err
	}
	if t.opts.Targets == nil && t.opts.Like == nil && t.Count >= enoughNodes && len(t.Labels.Classes) == t.Count && !t.Labels.Multi {
		return fmt.Errorf("%s: %q differs for every node, so it holds names and not classes; say which column holds the labels with --target", t.r.Name, name)
	}
	return nil
}

// enoughNodes is how many it takes for a pattern among them not to be chance.
const enoughNodes = 30

// refuseCopyOfLabel finds a column that was taken for a feature, but that matches the classes one to one.
func (t *nodeTable) refuseCopyOfLabel() error {
	if !t.inferred || t.opts.Like != nil || t.Labels.Multi || len(t.Labels.Classes) < 2 {
		return nil
	}
	for _, column := range t.featureColumns {
		if name := t.r.Label(column); t.surveys[column].kind == numberKind && t.copiesLabel(slices.Index(t.FeatureNames, name)) {
			return fmt.Errorf("%s: %q is the label %q in another form, and as a feature it would give the answers away; leave it out with --ignore, or list the features with --feature",
				t.r.Name, name, t.Labels.Name)
		}
	}
	return nil
}

func (n *Nodes) copiesLabel(feature int) bool {
	valueOf, values, labelled := map[float32]float32{}, map[float32]bool{}, 0
	for v, class := range n.Labels.Values {
		if math.IsNaN(float64(class)) {
			continue
		}
		x := n.Features[v*n.Width+feature]
		if known, seen := valueOf[class]; seen && known != x || !seen && values[x] {
			return false
		}
		valueOf[class], values[x], labelled = x, true, labelled+1
	}
	return labelled-len(values) >= enoughNodes
}

// refuseTotals catches the row of sums that ends a spreadsheet.
func (n *Nodes) refuseTotals(from file) error {
	last := int32(n.Count - 1)
	if n.IDs == nil || !slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(n.IDs[last])) ||
		slices.Contains(n.Edges.From, last) || slices.Contains(n.Edges.To, last) {
		return nil
	}
	return fmt.Errorf("%s: the last row, %q, has no edges and looks like a row of totals; remove it, or move it up if it is a node", from.path(), n.IDs[last])
}
