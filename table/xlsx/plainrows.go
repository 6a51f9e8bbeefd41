package xlsx

import (
	"bytes"

	"github.com/graphfold/graphfold/table"
)

// encoding/xml takes ten times as long as the rest of reading a sheet. So rows that are written as programs
// usually write them are taken from under the decoder, which is left any other row, and any with an error.

// readPlainRow must be called just after the end of a row, where the decoder holds no byte of its own.
func (s *sheet) readPlainRow(row *table.Row) bool {
	text := s.ahead()
	m := markup(text)
	if !m.skip(`<row r="`) {
		return false
	}
	number := m.upTo('"')
	for !m.skip(`">`) {
		if !m.skip(`" `) || !m.skipName() || m.skip(":") && !m.skipName() || !m.skip(`="`) {
			return false
		}
		m.upTo('"')
	}
	for column := 0; !m.skip("</row>"); {
		var c cell
		if !m.readCell(&c) {
			return false
		}
		var err error
		if column, err = columnAt(c.place, column); err != nil || s.put(row, column, &c) != nil {
			return false
		}
	}
	s.moveTo(string(number))
	_, _ = s.raw.Discard(len(text) - len(m)) // they are in its buffer
	return true
}

// markup is what is left of some XML.
type markup []byte

func (m *markup) readCell(c *cell) bool {
	if !m.skip(`<c r="`) {
		return false
	}
	if c.place = m.upTo('"'); m.skip(`" s="`) {
		c.style = m.upTo('"')
	}
	if m.skip(`" t="`) {
		c.kind = m.upTo('"')
	}
	switch {
	case m.skip(`"><v>`):
		c.value = m.upTo('<')
		return m.skip("</v></c>")
	case m.skip(`"><is><t>`):
		c.inline = m.upTo('<')
		return !bytes.Contains(c.inline, []byte("_x")) && m.skip("</t></is></c>")
	}
	return m.skip(`"/>`)
}

func (m *markup) skip(text string) bool {
	found := len(*m) >= len(text) && string((*m)[:len(text)]) == text
	if found {
		*m = (*m)[len(text):]
	}
	return found
}

func (m *markup) skipName() bool {
	n := 0
	for text := *m; n < len(text) && (text[n]|0x20-'a' < 26 || n > 0 && text[n]-'0' < 10); {
		n++
	}
	*m = (*m)[n:]
	return n > 0
}

// upTo takes the bytes before end. It stops early at any that XML might not take as it stands.
func (m *markup) upTo(end byte) []byte {
	text, n := *m, 0
	for n < len(text) && text[n] != end && isLiteral[text[n]] {
		n++
	}
	*m = text[n:]
	return text[:n]
}

var isLiteral = func() (is [256]bool) {
	for b := ' '; b <= '~'; b++ {
		is[b] = b != '<' && b != '>' && b != '&'
	}
	return is
}()
