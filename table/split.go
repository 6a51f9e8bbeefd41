package table

import (
	"bytes"
	"errors"
	"unicode/utf8"
)

var errOpenQuote = errors.New("a quote is opened and not closed")

// splitCells appends the cells of the row that begins text. It returns where the
// row ends, which is len(text) if it may go on, and how many line breaks it holds.
func (s *scanner) splitCells(row *Row, text []byte, atEnd bool) (end, breaks int) {
	s.unescaped = s.unescaped[:0]
	for start := 0; ; start = end + 1 {
		end = start
		for end < len(text) && !s.endsCell[text[end]] {
			end++
		}
		cell := trim(text[start:end])
		if len(cell) > 0 && cell[0] == '"' {
			open := start + bytes.IndexByte(text[start:], '"')
			inner, length, closed := s.quoted(text[open:])
			onOneLine := lineEnd(inner) == len(inner)
			next := open + length
			runsOn := !onOneLine && len(inner)-lineEnd(inner) > maxSpanBytes
			switch {
			case next == len(text) && !atEnd && !runsOn:
				return len(text), 0
			case closed && !runsOn && (next == len(text) || s.endsCell[text[next]]):
				cell, end = trim(s.unescape(inner)), next
				if !onOneLine {
					breaks += bytes.Count(inner, []byte("\n")) + bytes.Count(inner, []byte("\r")) - bytes.Count(inner, []byte("\r\n"))
				}
			case !closed || !onOneLine:
				row.Err = errOpenQuote // so that it does not swallow the rows below
			}
		}
		row.Cells = append(row.Cells, cell)
		if end == len(text) || text[end] != s.separator || len(row.Cells) > maxColumns {
			return end, breaks
		}
	}
}

// quoted reads from an opening quote to the closing one, and past the blanks after it.
func (s *scanner) quoted(text []byte) (inner []byte, length int, closed bool) {
	for i := 1; ; i++ {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return text[1:], len(text), false
		}
		if i += n + 1; i == len(text) || text[i] != '"' {
			inner = text[1 : i-1]
			for i < len(text) && isBlank(text[i]) && text[i] != s.separator {
				i++
			}
			return inner, i, true
		}
	}
}

func (s *scanner) unescape(inner []byte) []byte {
	if bytes.IndexByte(inner, '"') < 0 {
		return inner
	}
	start := len(s.unescaped)
	for part := range bytes.SplitSeq(inner, []byte(`""`)) {
		s.unescaped = append(append(s.unescaped, part...), '"')
	}
	return s.unescaped[start : len(s.unescaped)-1]
}

// splitWords appends the words of the line that begins text, and returns where it ends.
func splitWords(row *Row, text []byte) int {
	length := lineEnd(text)
	line := trim(text[:length])
	for start := 0; start < len(line) && len(row.Cells) <= maxColumns; start++ {
		mark, end, enclosed := line[start], start+1, false
		if isBlank(mark) {
			continue
		}
		if mark == '"' || mark == '|' && len(row.Cells) == 1 {
			n := bytes.IndexByte(line[end:], mark)
			end, enclosed = end+n+1, n >= 0
		}
		for end < len(line) && !isBlank(line[end]) {
			end++
		}
		switch {
		case enclosed && mark == '|': // an extension of the SMILES before it, as in "C[C@H](N)O |&1:1|"
			row.Cells[0] = line[:end]
		case enclosed && line[end-1] == '"':
			row.Cells = append(row.Cells, trim(line[start+1:end-1]))
		default:
			row.Cells = append(row.Cells, line[start:end])
		}
		start = end
	}
	return length
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// isPrintable reports whether a byte is ASCII, and can be no kind of space.
func isPrintable(b byte) bool { return b-'!' < utf8.RuneSelf-'!' }

// trim is bytes.TrimSpace, with a short cut for the usual cell.
func trim(cell []byte) []byte {
	if n := len(cell); n == 0 || isPrintable(cell[0]) && isPrintable(cell[n-1]) {
		return cell
	}
	return bytes.TrimSpace(cell)
}
