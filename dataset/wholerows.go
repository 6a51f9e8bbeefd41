package dataset

import (
	"encoding/binary"
	"math/bits"
)

// nextWholeRow is nextLine and numbers in one, for the lines that most files consist of: one or two short whole
// numbers, as many as the row before had. For any other line it reports false, and does not advance.
func (s *rowScanner) nextWholeRow() bool {
	const window = 24 // holds two numbers of 8 digits, with their separator and line end
	if !s.begun || len(s.unread) < window || len(s.values) != s.columns || s.columns != 1 && s.columns != 2 {
		return false
	}
	text := (*[window]byte)(s.unread)
	x, end := leadingWhole(text[:])
	if s.values[0] = float64(x); end > 0 && s.columns == 2 {
		if text[end] != s.separator {
			return false
		}
		start := end + 1
		if text[start] == ' ' {
			start++
		}
		x, digits := leadingWhole(text[start:])
		if s.values[1], end = float64(x), start+digits; digits == 0 {
			return false
		}
	}
	next := end
	if text[next] == '\r' {
		next++
	}
	if end == 0 || text[next] != '\n' {
		return false
	}
	s.text, s.unread = text[:end], s.unread[next+1:]
	s.line++
	return true
}

// leadingWhole reads the digits that begin the first 8 bytes, with no branch on how many there are.
func leadingWhole(text []byte) (x int64, digits int) {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64(text) ^ '0'*ones
	digits = bits.TrailingZeros64((word+(0x80-10)*ones|word)&(0x80*ones)) / 8
	word <<= uint(64 - 8*digits)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32), digits
}
