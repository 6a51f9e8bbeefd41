package table

import (
	"encoding/binary"
	"math/bits"
)

// Times eachByte, a byte fills a word.
const eachByte, highBits = 0x0101010101010101, 0x8080808080808080

// readPlainRows adds rows to a block, up to so many in all, and reports whether it added any. It
// takes those in the buffer that need only to be cut at their separators, and leaves any other to Read.
func (s *scanner) readPlainRows(b *Block, rows, width int) bool {
	if s.skipLF(); s.separator == ' ' {
		return false
	}
	text := s.buffer[s.offset:min(len(s.buffer), s.offset+readBytes)]
	taken := 0
	for len(b.Lines) < rows {
		starts, length := cutLine(b.starts, len(b.text)+taken, text[taken:], s.separator)
		if length == 0 || len(starts)-len(b.starts) != width {
			break
		}
		s.lines++
		b.starts, b.Lines, taken = starts, append(b.Lines, s.lines), taken+length
	}
	b.text, s.offset = append(b.text, text[:taken]...), s.offset+taken
	return taken > 0
}

// cutLine appends the place after each separator of the first line, and after its LF, counting from base. The length
// of that line is 0 if it may be blank, holds a quote, ends in CR alone, or runs into the last few bytes of text.
func cutLine(starts []int, base int, text []byte, separator byte) (_ []int, length int) {
	if len(text) == 0 || !isPrintable(text[0]) || text[0] == separator {
		return starts, 0
	}
	separators := eachByte * uint64(separator)
	for at := 0; at+8 < len(text); at += 8 {
		// This marks every separator, quote, CR and LF among eight bytes, and a few others.
		word := binary.LittleEndian.Uint64(text[at:])
		differs := word ^ separators
		for marks := ((differs-eachByte)&^differs | (word-eachByte*('"'+1))&^word) & highBits; marks != 0; marks &= marks - 1 {
			i := at + bits.TrailingZeros64(marks)>>3
			switch c := text[i]; {
			case c == separator:
				starts = append(starts, base+i+1)
			case c == '\n':
				return append(starts, base+i+1), i + 1
			case c == '"' || c == '\r' && text[i+1] != '\n':
				return starts, 0
			}
		}
	}
	return starts, 0
}
