package table

import (
	"encoding/binary"
	"math/bits"
)

// Times eachByte, a byte fills a word.
const eachByte, highBits = 0x0101010101010101, 0x8080808080808080

// readPlainRows adds rows to a block, up to so many in all, and reports whether it added any. It takes those in the
// buffer that need only to be cut at their separators, and leaves to Read one that has a quote or a lone CR, or may be blank.
func (s *scanner) readPlainRows(b *Block, rows, width int) bool {
	if s.skipLF(); s.separator == ' ' {
		return false
	}
	text, taken := s.buffer[s.offset:min(len(s.buffer), s.offset+readBytes)], 0
	starts, next := b.starts, uint32(len(b.text)+1)
scan:
	for at := 0; at+64 < len(text); at += 64 {
		separators, others := marksIn((*[64]byte)(text[at:]), s.separator)
		for ; others != 0; others &= others - 1 {
			i := at + bits.TrailingZeros64(others)
			if text[i] == '"' || text[i] == '\r' && text[i+1] != '\n' {
				break scan
			} else if text[i] != '\n' {
				continue
			}
			upToLF := others ^ (others - 1)
			starts, separators = append(appendPlaces(starts, separators&upToLF, next+uint32(at)), next+uint32(i)), separators&^upToLF
			if len(starts) != (len(b.Lines)+1)*width+1 || !isPrintable(text[taken]) || text[taken] == s.separator {
				break scan
			}
			s.lines++
			if b.Lines, taken = append(b.Lines, s.lines), i+1; len(b.Lines) == rows {
				break scan
			}
		}
		starts = appendPlaces(starts, separators, next+uint32(at))
	}
	b.text, b.starts, s.offset = append(b.text, text[:taken]...), starts[:len(b.Lines)*width+1], s.offset+taken
	return taken > 0
}

// marksIn sets a bit for each separator, and one for each other byte up to a quote in ASCII's order, such as CR and LF.
func marksIn(text *[64]byte, separator byte) (separators, others uint64) {
	const toTopByte = 0x0002040810204081 // times this, the high bits of a word come together
	for at := 0; at < len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		separators = separators>>8 | below(word^eachByte*uint64(separator), 1)*toTopByte&(0xff<<56)
		others = others>>8 | below(word, '"'+1)*toTopByte&(0xff<<56)
	}
	return separators, others &^ separators
}

// below sets the high bit of each byte of a word that is less than limit, which is at most 128.
func below(word, limit uint64) uint64 {
	return ^(word&^highBits + eachByte*(0x80-limit) | word) & highBits
}

// appendPlaces appends the place of each bit that is set, counting from first.
func appendPlaces(places []uint32, marks uint64, first uint32) []uint32 {
	for ; marks != 0; marks &= marks - 1 {
		places = append(places, first+uint32(bits.TrailingZeros64(marks)))
	}
	return places
}
