package table

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// CheckUTF8 refuses a name that a model file, which holds names as JSON, would alter.
func CheckUTF8(name string) error {
	if !utf8.ValidString(name) {
		return fmt.Errorf("%.40q is not in UTF-8; save the table in that encoding", name)
	}
	return nil
}

var spreadsheetError = regexp.MustCompile(`^#[A-Z/0]+[!?]$`)

// CheckClass refuses a word that cannot name a class.
func CheckClass(word string) error {
	if spreadsheetError.MatchString(word) {
		return fmt.Errorf("%s is a spreadsheet's error, not a class; mend it, or leave the cell blank", word)
	}
	return CheckUTF8(word)
}

var shortForms = map[string]string{"yes": "y", "no": "n", "true": "t", "false": "f", "positive": "pos", "negative": "neg"}

// Twins finds two words that are likely to be one, typed in two ways.
func Twins(words []string) (a, b string, found bool) {
	seen := map[string]string{}
	for _, word := range words {
		key := strings.TrimSuffix(Key(norm.NFKC.String(word)), ".")
		if short, has := shortForms[key]; has {
			key = short
		}
		if other, known := seen[key]; known {
			return other, word, true
		}
		seen[key] = word
	}
	return "", "", false
}
