package table

import (
	"math"
	"slices"
)

// Block holds a run of rows by their columns. It shares no memory with its
// Reader, so one goroutine can work on it while another reads on.
type Block struct {
	Lines   []int         // the Line of each row
	Errs    map[int]error // the Err of each row that has one, by its place in Lines
	Columns []Column

	// Rows of text lie here, each cell with one byte after it.
	text   []byte
	starts []uint32 // of each cell, and last of what would follow
	views  []textColumn
}

// Column holds one cell for each row of a Block. Only one goroutine may use it at a time.
type Column interface {
	// Cell returns what the Row would hold.
	Cell(row int) []byte
	// Numbers is a short cut for the usual cells. For each row it gives the number that the file
	// stores or that Reader.Number would read, or else NaN: the Cell must then be parsed.
	Numbers() []float64
}

// ColumnSource is a Source whose format stores columns.
type ColumnSource interface {
	// ReadColumns sets the Lines and Columns of a block to the next rows. It
	// stops early once their text takes so many bytes, or with an error such as io.EOF.
	ReadColumns(b *Block, rows, bytes int) error
}

// ReadBlock overwrites b with the next rows, and reports whether there are any. It reads
// fewer if they end or are very long. If rows is 0, it reads about what a core's cache holds.
func (r *Reader) ReadBlock(b *Block, rows int) bool {
	const usualCells, leastRows, usualBytes = 1 << 14, 32, 1 << 20
	width, bytes := len(r.Columns), maxPeekBytes
	if rows == 0 {
		rows, bytes = max(leastRows, usualCells/width), usualBytes
	}
	b.Lines, b.Errs = slices.Grow(b.Lines[:0], rows), nil
	b.Columns = slices.Grow(b.Columns[:0], width)[:width]
	if columns, ok := r.source.(ColumnSource); !ok || len(r.ahead) > 0 {
		r.readRows(b, rows, bytes)
	} else if r.err == nil {
		r.err = columns.ReadColumns(b, rows, bytes)
	}
	return len(b.Lines) > 0
}

func (r *Reader) readRows(b *Block, rows, bytes int) {
	width := len(r.Columns)
	b.text, b.starts = b.text[:0], append(slices.Grow(b.starts[:0], min(rows*width, bytes/cellBytes)+1), 0)
	text, _ := r.source.(*scanner)
	for len(b.Lines) < rows && len(b.text)+cellBytes*len(b.starts) < bytes {
		if text != nil && len(r.ahead) == 0 && r.err == nil && text.readPlainRows(b, rows, width) {
			continue
		}
		if !r.Next() {
			break
		}
		b.add(&r.row)
		if len(b.Lines) == 1 { // the rest are likely to be as long
			b.text = slices.Grow(b.text, min(rows*len(b.text)*9/8, bytes))
		}
	}
	b.views = slices.Grow(b.views[:0], width)[:width]
	for i := range b.views {
		b.views[i] = textColumn{block: b, index: i, trims: r.Separator != ' ', points: r.decimalMark == '.', numbers: b.views[i].numbers[:0]}
		b.Columns[i] = &b.views[i]
	}
}

func (b *Block) add(row *Row) {
	if row.Err != nil {
		if b.Errs == nil {
			b.Errs = map[int]error{}
		}
		b.Errs[len(b.Lines)] = row.Err
	}
	b.Lines = append(b.Lines, row.Line)
	for _, cell := range row.Cells {
		b.text = append(append(b.text, cell...), 0)
		b.starts = append(b.starts, uint32(len(b.text)))
	}
}

// textColumn is a Column of a Block's text.
type textColumn struct {
	block   *Block
	index   int
	trims   bool // plain rows still have the spaces around their cells
	points  bool // the decimal mark is a point
	numbers []float64
}

func (c *textColumn) Cell(row int) []byte {
	b := c.block
	at := row*len(b.views) + c.index
	cell := b.text[b.starts[at] : b.starts[at+1]-1]
	if c.trims {
		return trim(cell)
	}
	return cell
}

func (c *textColumn) Numbers() []float64 {
	b := c.block
	if len(c.numbers) == len(b.Lines) {
		return c.numbers
	}
	numbers := slices.Grow(c.numbers, len(b.Lines))[:len(b.Lines)]
	if c.points {
		c.readDecimals(numbers)
	} else {
		for row := range numbers {
			numbers[row] = math.NaN()
		}
	}
	c.numbers = numbers
	return numbers
}

func (c *textColumn) readDecimals(numbers []float64) {
	shortDecimals(numbers, c.block.text, c.block.starts[c.index:], len(c.block.views))
	for row, x := range numbers {
		if math.IsNaN(x) {
			cell := c.Cell(row)
			if x, length := Decimal(cell); length == len(cell) && length > 0 {
				numbers[row] = x
			}
		}
	}
}
