package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/graphfold/graphfold/table"
)

// holdsWords reports whether most of a file's first lines are text. A header alone does not make it so.
func holdsWords(from file) (bool, error) {
	const enoughLines = 100
	var words, numbers int
	err := from.scan(0, func(s *rowScanner) error {
		for words+numbers < enoughLines && s.nextRawLine() {
			line := unwrap(bytes.TrimRight(s.text, ",;\t \r"))
			first, _, _ := bytes.Cut(line, []byte{separatorOf(line)})
			if _, err := parseCell(first); errors.Is(err, table.ErrText) || errors.Is(err, errLoneCR) {
				words++
			} else if len(line) > 0 && !bytes.HasPrefix(line, []byte("# ")) {
				numbers++
			}
		}
		return nil
	})
	return words > numbers, err
}

// readOfTrees fills l with sub-tokens or with numbers, whichever the file holds. It may be absent.
func (l *Labels) readOfTrees(from file, graphs count) error {
	if !from.exists {
		return nil
	}
	if words, err := holdsWords(from); err != nil {
		return err
	} else if !words {
		return l.read(from, graphs)
	}
	l.Path, l.Names, l.Kind = from.path(), defaultNames(1), Subtokens
	l.Values = make([]float64, 0, from.capacity(graphs.n))
	return from.scan(0, func(s *rowScanner) error { return l.readSubtokens(s, graphs) })
}

// readSubtokens takes every word for a sub-token, even nan, which may name a function.
func (l *Labels) readSubtokens(s *rowScanner, graphs count) error {
	numberOf := map[string]float64{"": math.NaN()}
	for s.nextRawLine() {
		line := bytes.TrimSpace(bytes.TrimRight(s.text, ",;\t \r"))
		if len(line) == 0 || len(l.Values) == 0 && bytes.HasPrefix(line, []byte("# ")) {
			continue
		}
		switch line = unwrap(line); {
		case bytes.ContainsRune(line, '\r'):
			return s.errorf("%w", errLoneCR)
		case bytes.ContainsAny(line, ",;\t\""):
			return s.errorf("%.40q is not one column of sub-tokens with spaces between them", line)
		case !utf8.Valid(line):
			return s.errorf("%.40q is not UTF-8; save the file in that encoding", line)
		case len(l.Values) == graphs.n:
			return fmt.Errorf("%w; a file of sub-tokens may have no title or header", tooManyRows(s.path, s.line, graphs))
		}
		label := strings.Join(strings.Fields(string(line)), " ")
		if _, seen := numberOf[label]; !seen {
			numberOf[label], l.Words = float64(len(l.Words)), append(l.Words, strings.Fields(label))
		}
		l.Values = append(l.Values, numberOf[label])
	}
	if len(l.Values) < graphs.n {
		return fmt.Errorf(`%w; write "" for a missing label`, tooFewRows(s.path, len(l.Values), graphs))
	}
	return nil
}
