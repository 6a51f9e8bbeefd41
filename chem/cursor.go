package chem

import (
	"fmt"
	"unicode/utf8"
)

func isDigit(c byte) bool { return c-'0' < 10 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isLower(c byte) bool { return c-'a' < 26 }

// cursor is a place in a line of text.
type cursor struct {
	text []byte
	at   int
}

func (c *cursor) done() bool { return c.at >= len(c.text) }

// peek returns 0 at the end.
func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.at]
}

func (c *cursor) take(next byte) bool {
	if c.peek() != next {
		return false
	}
	c.at++
	return true
}

func (c *cursor) takeWord(word string) bool {
	end := c.at + len(word)
	if end > len(c.text) || string(c.text[c.at:end]) != word {
		return false
	}
	c.at = end
	return true
}

// digits reads at most so many of them.
func (c *cursor) digits(most int) (n int, ok bool) {
	for ; most > 0 && isDigit(c.peek()); most-- {
		n, ok = 10*n+int(c.peek()-'0'), true
		c.at++
	}
	return n, ok
}

// number reads a number that fits an int32. A leading zero is a whole number.
func (c *cursor) number() (n int, ok bool) {
	if c.take('0') {
		return 0, true
	}
	return c.digits(9)
}

func (c *cursor) unexpected() error {
	if c.done() {
		return fmt.Errorf("the SMILES ends too soon, after character %d", len(c.text))
	}
	found, _ := utf8.DecodeRune(c.text[c.at:])
	return fmt.Errorf("unexpected %+q at character %d", found, c.at+1)
}
