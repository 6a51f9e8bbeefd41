package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/table"
)

// This file decides what each column of a nodes table is for.

var (
	idName    = regexp.MustCompile(`(?i:(^|[\s_.:#-])(id|uuid)$|^(node|vertex|(node|user|item|paper)id|node[\s_]?(name|index|idx))$)|[a-z](Id|ID)$`)
	indexName = regexp.MustCompile(`(?i)^(|#|index|idx|row|unnamed: \d+)$`)
	labelName = regexp.MustCompile(`(?i)(^|[\s_.-])(labels?|targets?|class|classes)$|^(labels?|targets?|class)([\s_.-]?\d+|[\s_.-](id|name))$|^(y|category)$`)
	maskName  = regexp.MustCompile(`^(?:is)?(train|val|valid|validation|test)(?:mask)?$`)
)

// isNodeRow tells a first row such as "a,0.5,2" from a header such as "id,0,1".
func isNodeRow(cells [][]byte) bool {
	if len(cells) < 2 || idName.Match(cells[0]) || indexName.Match(cells[0]) {
		return false
	}
	counting := len(cells) > 2
	for i, cell := range cells[1:] {
		if _, err := appendVector[float32](nil, cell); err != nil || len(cell) == 0 {
			return false
		}
		counting = counting && string(cell) == strconv.Itoa(i)
	}
	return !counting
}

// chooseRoles gives each column at most one role, so that no id, label or split can also be a feature.
func (t *nodeTable) chooseRoles() error {
	const surveyedCells, leastRows, mostRows, cellsATask = 1 << 17, 50, 1000, 1 << 13
	t.head = new(block)
	if !t.r.ReadBlock(&t.head.Block, min(mostRows, max(leastRows, surveyedCells/len(t.r.Columns)))) {
		if t.r.Err() != nil {
			return t.r.Err()
		}
		return listsNo(t.r.Name, "nodes")
	}
	t.surveyed, t.taken, t.surveys = len(t.head.Lines), make([]bool, len(t.r.Columns)), make([]columnSurvey, len(t.r.Columns))
	parallel.Spans(len(t.surveys), cellsATask/t.surveyed, func(first, end int) {
		for column := first; column < end; column++ {
			t.surveys[column] = surveyColumn(t.r, t.head, column)
		}
	})
	// What a person or a model names comes before anything that is inferred.
	for _, step := range []func() error{t.takeNamed, t.takeModelColumns, t.takeSplit, t.takeIDs, t.takeLabel, t.takeFeatures} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// free lists the columns that have no role yet, and pass a test.
func (t *nodeTable) free(test func(column int) bool) []int {
	return t.r.Where(func(column int) bool { return !t.taken[column] && test(column) })
}

func (t *nodeTable) freeNamed(pattern *regexp.Regexp) []int {
	return t.free(func(column int) bool { return pattern.MatchString(t.r.Columns[column]) })
}

func (t *nodeTable) take(columns ...int) []int {
	for _, column := range columns {
		t.taken[column] = true
	}
	return columns
}

func (t *nodeTable) takeByName(names ...string) (columns []int, err error) {
	for _, name := range names {
		column, err := t.r.Column(name)
		if err != nil {
			return nil, err
		}
		if t.taken[column] {
			return nil, fmt.Errorf("%s: %q is named twice; a column is only one of the id, a target and a feature", t.r.Name, name)
		}
		columns = append(columns, t.take(column)...)
	}
	return columns, nil
}

func (t *nodeTable) takeNamed() (err error) {
	if t.opts.ID != "" {
		if t.idColumns, err = t.takeByName(t.opts.ID); err != nil {
			return err
		}
	}
	if t.labelColumns, err = t.takeByName(t.opts.Targets...); err != nil {
		return err
	}
	if t.featureColumns, err = t.takeByName(t.opts.Features...); err != nil {
		return err
	}
	_, err = t.takeByName(t.opts.Ignore...)
	return err
}

// isFree reports whether a column has the name, and no role yet.
func (t *nodeTable) isFree(name string) bool {
	column, err := t.r.Column(name)
	return name != "" && err == nil && !t.taken[column]
}

func (t *nodeTable) takeModelColumns() (err error) {
	like := t.opts.Like
	if like == nil {
		return nil
	}
	if t.idColumns == nil && t.isFree(like.ID) {
		t.idColumns, _ = t.takeByName(like.ID)
	}
	present := slices.DeleteFunc(slices.Clone(like.Targets), func(name string) bool { return !t.isFree(name) })
	if targets, _ := t.takeByName(present...); t.labelColumns == nil && len(targets) == len(like.Targets) {
		t.labelColumns = targets
	}
	if t.featureColumns != nil || like.isConstant() {
		return nil
	}
	var names []string
	for _, name := range like.FeatureNames {
		// The parts of a vector are named feat[0], feat[1] and so on.
		if at := strings.LastIndexByte(name, '['); at >= 0 && strings.HasSuffix(name, "]") && !t.isFree(name) {
			name = name[:at]
		}
		if len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
	}
	if t.featureFile.exists && !slices.ContainsFunc(names, t.isFree) {
		return nil
	}
	if t.featureColumns, err = t.takeByName(names...); err != nil {
		return fmt.Errorf("%w; the model needs it as a feature", err)
	}
	return nil
}

func (t *nodeTable) takeSplit() error {
	columns := t.take(t.free(func(column int) bool {
		return t.surveys[column].kind == partKind && !labelName.MatchString(t.r.Columns[column]) || table.Key(t.r.Columns[column]) == "split"
	})...)
	var names []string
	for _, column := range columns {
		names = append(names, t.r.Label(column))
	}
	hasTrain := t.r.Find("train", "is_train", "train_mask") != nil // if not, a column named val or test is something else
	masks := t.take(t.free(func(column int) bool {
		name := table.Key(t.r.Columns[column])
		return maskName.MatchString(name) && (hasTrain || strings.HasSuffix(name, "mask"))
	})...)
	if masks != nil {
		names = append(names, givenSplit)
	}
	chosen, err := t.pickSplit(names, t.opts)
	if chosen == len(columns) {
		t.split = tableSplit{name: givenSplit, columns: masks}
		for _, column := range masks {
			t.split.maskParts = append(t.split.maskParts, partNamed(maskName.FindStringSubmatch(table.Key(t.r.Columns[column]))[1]))
		}
	} else if chosen >= 0 {
		t.split = tableSplit{name: names[chosen], columns: columns[chosen:][:1]}
	}
	if chosen >= 0 {
		t.notef("the split is in %s", t.r.Labels(t.split.columns))
	}
	return err
}

// takeIDs finds the columns that may hold the ids. The edges will tell which does.
func (t *nodeTable) takeIDs() error {
	isLabel := func(column int) bool { return labelName.MatchString(t.r.Columns[column]) }
	named := t.take(slices.DeleteFunc(t.freeNamed(idName), isLabel)...)
	indices := t.take(t.free(func(column int) bool {
		name := t.r.Columns[column]
		return indexName.MatchString(name) && t.r.HasHeader && (name != "" || t.head.distinct(column) == t.surveyed && !t.surveys[column].fractions)
	})...)
	if t.idColumns != nil {
		return nil
	}
	// A column such as zip_id, whose values repeat, is no sign that the ids are named so too.
	isKey := func(column int) bool { return t.head.distinct(column) == t.surveyed }
	if slices.ContainsFunc(named, isKey) || slices.ContainsFunc(named, func(column int) bool { return isPlainID(t.r.Columns[column]) }) {
		t.idColumns = named
		return nil
	}
	isText := func(column int) bool { return t.surveys[column].kind == textKind && isKey(column) && !isLabel(column) }
	t.idColumns = slices.Concat(named, indices, t.take(t.free(isText)...))
	// Ids with any other name come first, or after an index.
	first := 0
	if len(t.surveys) > 1 && slices.Contains(indices, 0) && isKey(1) && t.surveyed >= enoughNodes {
		first = 1
	}
	if s := t.surveys[first]; !t.taken[first] && !isLabel(first) && (s.kind == textKind || s.kind == numberKind && !s.fractions) {
		t.idColumns = append(t.take(first), t.idColumns...)
	}
	return nil
}

func (t *nodeTable) takeLabel() error {
	named := t.freeNamed(labelName)
	if len(t.r.Find("x")) > 0 && (len(named) > 1 || t.labelColumns != nil) { // y is then a coordinate
		named = slices.DeleteFunc(named, func(column int) bool { return strings.EqualFold(t.r.Columns[column], "y") })
	}
	rest := t.free(func(column int) bool { return t.surveys[column].kind != emptyKind })
	t.take(named...)
	switch {
	case t.labelColumns == nil && len(named) == 1 && t.opts.Like != nil && t.opts.Like.Targets == nil: // an imported model names none
		t.labelColumns = named
	case t.labelColumns != nil || t.opts.Like != nil:
		if len(named) > 0 {
			t.notef("%s may be a label, so it is not a feature unless --feature names it", t.r.Labels(named))
		}
		return nil
	case len(named) == 1:
		t.labelColumns = named
	case len(rest) == 1 && (t.featureFile.exists || t.featureColumns != nil || t.surveys[rest[0]].kind == textKind):
		t.labelColumns = t.take(rest...)
	case len(rest) == 0:
		return fmt.Errorf("%s: there is no column of labels; add one named label", t.r.Name)
	default:
		return fmt.Errorf("%s: say which column holds the labels with --target, or give it once for each 0/1 column of a multi-label task; it could be %s",
			t.r.Name, t.r.Labels(t.labelCandidates(named, rest)))
	}
	return nil
}

// labelCandidates prefers columns named like labels, and then those whose values repeat.
func (t *nodeTable) labelCandidates(named, rest []int) []int {
	repeating := slices.DeleteFunc(slices.Clone(rest), func(column int) bool {
		s := t.surveys[column]
		return s.fractions || s.kind == vectorKind || 2*t.head.distinct(column) > t.surveyed
	})
	switch {
	case len(named) > 0:
		return named
	case len(repeating) > 0:
		return repeating
	}
	return rest
}

func (t *nodeTable) takeFeatures() error {
	isNumeric := func(column int) bool {
		return t.surveys[column].kind == numberKind || t.surveys[column].kind == vectorKind
	}
	switch {
	case t.featureColumns != nil || t.opts.Like.isConstant():
		t.featureFile = file{}
	case t.featureFile.exists:
		t.notef("the features are in %s", t.featureFile.name)
	default:
		t.featureColumns, t.inferred = t.take(t.free(isNumeric)...), true
		t.emptyColumns = t.free(func(column int) bool { return t.surveys[column].kind == emptyKind })
	}
	for _, column := range t.featureColumns {
		if doubt := t.surveys[column].doubt; doubt != nil {
			return fmt.Errorf("%s: %q: %w", t.r.Name, t.r.Label(column), doubt)
		}
		if _, err := t.r.Column(t.r.Label(column)); err != nil { // a model could not find it again
			return err
		}
	}
	if t.featureColumns != nil {
		t.notef("the features are in %s", t.r.Labels(t.featureColumns))
	}
	if unread := t.free(func(int) bool { return true }); unread != nil && t.inferred {
		t.notef("not read, since they hold no numbers: %s", t.r.Labels(unread))
	} else if unread != nil {
		t.notef("not read: %s", t.r.Labels(unread))
	}
	return nil
}
