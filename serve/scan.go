package serve

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/graphfold/graphfold/table"
)

// scan is a faster read for the usual list: valid, even, and with no escapes in its strings. It returns the length of the
// one that begins the text. For any other it returns 0 and leaves t as it was, so that read alone words the errors.
func (t *tensor) scan(text []byte, takesNumbers bool) int {
	var (
		lists nesting
		found tensor
		texts strings.Builder // one allocation holds many
	)
	for i := 0; i < len(text); { // each turn takes a "[", or else a cell and all up to the next comma
		length := 0 // an empty list has no cell before its end
		switch c := text[i]; {
		case isSpace(c):
			i++
			continue
		case c == '[':
			if !lists.open() {
				return 0
			} else if i = afterSpace(text, i+1); i == len(text) || text[i] != ']' {
				continue
			}
		case c == '"':
			if length = plainString(text[i:]); length == 0 || !lists.cell() {
				return 0
			} else if len(found.texts) == cap(found.texts) {
				cells, size := restOfList(text[i:])
				found.texts = spareTexts.grow(found.texts, min(cells, size/len(`"",`)+1)) // strings may hold commas
				texts.Grow(size)
			}
			before := texts.Len()
			texts.Write(text[i+1 : i+length-1])
			found.texts = append(found.texts, texts.String()[before:])
		default:
			var x float64
			if x, length = leadingNumber(text[i:]); length == 0 || !takesNumbers || !lists.cell() {
				return 0
			} else if len(found.numbers) == cap(found.numbers) {
				cells, _ := restOfList(text[i:])
				found.numbers = spareNumbers.grow(found.numbers, cells)
			}
			found.numbers = append(found.numbers, x)
		}
		for i += length; i < len(text) && text[i] != ','; i++ {
			if isSpace(text[i]) {
				continue
			} else if text[i] != ']' || !lists.close() {
				return 0
			} else if lists.depth == 0 {
				found.shape = lists.shape()
				*t = found
				return i + 1
			}
		}
		i++
	}
	return 0
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }
func isDigit(c byte) bool { return c-'0' <= 9 }

func afterSpace(text []byte, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// restOfList guesses the cells and bytes that remain of the innermost list.
func restOfList(text []byte) (cells, size int) {
	size = max(bytes.IndexByte(text, ']'), 0)
	return bytes.Count(text[:size], []byte{','}) + 1, size
}

// plainString returns the length with its quotes of the string that begins a text, or 0.
func plainString(text []byte) int {
	var all byte
	for i, c := range text[1:] {
		if all |= c; c == '"' && (all < utf8.RuneSelf || utf8.Valid(text[:i+1])) {
			return i + 2
		} else if c == '"' || c == '\\' || c < ' ' {
			break
		}
	}
	return 0
}

// leadingNumber returns the length 0 unless the text begins with a finite number, as JSON writes one.
func leadingNumber(text []byte) (x float64, length int) {
	x, length = table.Decimal(text)
	if length == 0 || length < len(text) && text[length]|0x20 == 'e' {
		for length < len(text) && (isDigit(text[length]) || strings.IndexByte("+-.eE", text[length]) >= 0) {
			length++
		}
		var err error
		if x, err = strconv.ParseFloat(string(text[:length]), 64); err != nil {
			return 0, 0
		} else if point := bytes.IndexByte(text[:length-1], '.'); point >= 0 && !isDigit(text[point+1]) {
			return 0, 0
		}
	}
	// Both readers also take 1., 01 and -01, and strconv takes +1 and .5.
	digits := text[:length]
	if digits[0] == '-' {
		digits = digits[1:]
	}
	if !isDigit(digits[0]) || text[length-1] == '.' || digits[0] == '0' && len(digits) > 1 && isDigit(digits[1]) {
		return 0, 0
	}
	return x, length
}
