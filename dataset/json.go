package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// eachMember streams a JSON object whose values are numbers or lists of numbers.
// The numbers last until the next call of use, whose errors need not say where they are.
func (f file) eachMember(use func(key string, numbers []float64) error) error {
	return f.read(func(r io.Reader) error {
		decoder := json.NewDecoder(r)
		if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
			return fmt.Errorf(`%s: it must be a JSON object, such as {"7": [0, 12]}`, f.path())
		}
		var value json.RawMessage
		var numbers []float64
		seen := map[json.Token]bool{}
		for decoder.More() {
			key, err := decoder.Token()
			if err == nil {
				err = decoder.Decode(&value)
			}
			if err != nil {
				return table.ReadError(f.path(), fmt.Errorf("after byte %d: %w", decoder.InputOffset(), err))
			}
			if numbers, err = appendVector(numbers[:0], bytes.ReplaceAll(value, []byte(`"`), nil)); seen[key] {
				err = errors.New("it is listed twice")
			} else if err == nil {
				seen[key], err = true, use(strings.TrimSpace(fmt.Sprint(key)), numbers)
			}
			if err != nil {
				return fmt.Errorf("%s: %q: %w", f.path(), key, err)
			}
		}
		if _, err := decoder.Token(); err != nil {
			return table.ReadError(f.path(), err)
		}
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return fmt.Errorf("%s: it is damaged, or something follows its one JSON object", f.path())
		}
		return nil
	})
}
