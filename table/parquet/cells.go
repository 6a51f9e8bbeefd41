package parquet

import (
	"bytes"
	"math"
	"slices"
)

// cells is the table.Column of a Parquet file. It writes a number's text only when that is asked for.
type cells struct {
	numbers   []float64 // of each row, or NaN if it came as text
	floatBits int
	text      []byte
	starts    []int // in text, of the rows that are written so far, and last of the next
}

func (c *cells) reset(rows, floatBits int) {
	c.numbers, c.floatBits, c.text, c.starts = slices.Grow(c.numbers[:0], rows), floatBits, c.text[:0], append(c.starts[:0], 0)
}

// addNumbers returns the room for so many more rows.
func (c *cells) addNumbers(rows int) []float64 {
	held := len(c.numbers)
	c.numbers = c.numbers[:held+rows]
	return c.numbers[held:]
}

// beginText returns the text of all the rows. A new row's is to be appended to it, and the whole given to endText.
func (c *cells) beginText() []byte {
	for _, x := range c.numbers[len(c.starts)-1:] {
		c.text = writeFloat(c.text, x, c.floatBits)
		c.starts = append(c.starts, len(c.text))
	}
	return c.text
}

func (c *cells) endText(text []byte) (length int) {
	length = len(text) - len(c.text)
	c.text, c.starts, c.numbers = text, append(c.starts, len(text)), append(c.numbers, math.NaN())
	return length
}

func (c *cells) Cell(row int) []byte {
	if row+1 >= len(c.starts) {
		c.beginText()
	}
	return bytes.TrimSpace(c.text[c.starts[row]:c.starts[row+1]])
}

func (c *cells) Numbers() []float64 { return c.numbers }
