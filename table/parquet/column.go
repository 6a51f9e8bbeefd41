package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

// column reads the values of one leaf of the schema.
type column struct {
	write     writer
	floatBits int // see floatBitsOf
	// A list is there if a value's definition level reaches listLevel, and has an element if it is higher.
	isList    bool
	listLevel int

	pages parquet.Pages // nil between groups of rows
	page  parquet.Page
	left  int // values in the page
	// A page is read through numbers if it holds nothing else, and otherwise through values.
	numbers gather
	values  parquet.ValueReader
	buffer  []parquet.Value
	next    int // in the page of numbers, or in buffer

	into *cells
}

// turnPage moves to the next page that has values. It leaves none left at the end of the group.
func (c *column) turnPage() (err error) {
	for c.left == 0 && c.pages != nil {
		parquet.Release(c.page)
		c.page = nil // in case the library panics
		c.page, err = c.pages.ReadPage()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped one is no end of the column
			return c.close()
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		case err != nil:
			return err
		}
		c.left, c.next, c.numbers = int(c.page.NumValues()), 0, nil
		if c.floatBits > 0 && !c.isList {
			c.numbers = numbersOf(c.page)
		}
		if c.numbers == nil {
			c.values, c.buffer = c.page.Values(), c.buffer[:0]
		}
	}
	return nil
}

// rowsAtHand is how many rows the column surely has before it needs turnPage.
func (c *column) rowsAtHand() int {
	if c.isList {
		return 1
	}
	return c.left
}

func (c *column) takeNumbers(rows int) {
	if c.numbers != nil {
		c.numbers(c.into.addNumbers(rows), c.next)
		c.next, c.left = c.next+rows, c.left-rows
	}
}

// peek returns the next value of the page, which must have one left.
func (c *column) peek() (*parquet.Value, error) {
	const bufferValues = 128
	if c.next == len(c.buffer) {
		if c.buffer == nil {
			c.buffer = make([]parquet.Value, bufferValues)
		}
		n, err := c.values.ReadValues(c.buffer[:bufferValues])
		if c.buffer, c.next = c.buffer[:n], 0; err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		} else if n == 0 {
			return nil, errUneven
		}
	}
	return &c.buffer[c.next], nil
}

// takeText writes the cell of one row, and returns its length.
func (c *column) takeText() (length int, err error) {
	value, err := c.peek()
	if err != nil {
		return 0, err
	}
	text := c.into.beginText()
	if c.isList {
		text, err = c.writeList(text, value.DefinitionLevel())
	} else if c.next, c.left = c.next+1, c.left-1; !value.IsNull() {
		text = c.write(text, *value)
	}
	return c.into.endText(text), err
}

// writeList takes the values of one row, which old writers let run on into the next page.
func (c *column) writeList(text []byte, level int) ([]byte, error) {
	start, mark := len(text), byte('[')
	for ; c.left > 0; mark = ',' {
		value, err := c.peek()
		if err != nil {
			return text, err
		}
		if mark == ',' && value.RepetitionLevel() == 0 {
			break
		}
		if text = append(text, mark); !value.IsNull() {
			text = c.write(text, *value)
		} else if level > c.listLevel {
			text = append(text, "nan"...)
		}
		if c.next, c.left = c.next+1, c.left-1; c.left == 0 {
			if err := c.turnPage(); err != nil {
				return text, err
			}
		}
	}
	if level < c.listLevel {
		return text[:start], nil
	}
	return append(text, ']'), nil
}

func (c *column) close() error {
	parquet.Release(c.page)
	pages := c.pages
	if c.pages, c.page = nil, nil; pages == nil {
		return nil
	}
	return pages.Close()
}
