package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// Doubt points out a class that may stand for no label, or two that may be one.
func (l NodeLabels) Doubt() error {
	classes := l.Classes
	words := slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return !math.IsNaN(numberIn(class)) })
	meansNone := func(class string) bool {
		return class == "-1" && !slices.Contains(classes, "-2") || len(words) == 1 && class == words[0] ||
			slices.Contains([]string{"?", "-", "null", "unknown", "unlabeled", "unlabelled"}, strings.ToLower(class)) || class == "None" // as Python writes it
	}
	if i := slices.IndexFunc(classes, meansNone); i >= 0 && len(classes) > 2 && !l.Multi {
		return fmt.Errorf("the label %q may be a class, or mean that a node has none; leave such cells blank", classes[i])
	}
	if a, b, found := table.Twins(classes); found {
		return fmt.Errorf("the labels %+q and %+q may be one class; write them alike", a, b)
	}
	return nil
}
