package dataset

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/graphfold/graphfold/table"
)

// noteDoubtfulClasses points out a class that may stand for no label, and two that may be one.
func (n *Nodes) noteDoubtfulClasses() {
	classes := n.Labels.Classes
	words := slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return !math.IsNaN(numberIn(class)) })
	meansNone := func(class string) bool {
		return slices.Contains([]string{"?", "-", "none", "null", "unknown", "unlabeled", "unlabelled"}, strings.ToLower(class)) ||
			len(classes) > 2 && (class == "-1" || len(words) == 1 && class == words[0])
	}
	if i := slices.IndexFunc(classes, meansNone); i >= 0 {
		n.notef("the label %q is read as a class; a node with no label needs a blank or nan", classes[i])
	}
	seen := map[string]string{}
	for _, class := range classes {
		key := strings.TrimSuffix(table.Key(norm.NFKC.String(class)), ".")
		if other, known := seen[key]; known {
			n.notef("%+q and %+q are read as different classes", other, class)
			return
		}
		seen[key] = class
	}
}
