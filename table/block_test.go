package table

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// CheckBlocks reads a table twice, and holds its first blocks to the rows that Next gives.
func CheckBlocks(t *testing.T, open func() io.Reader, name string, opts Options) {
	t.Helper()
	want, err := NewReader(open(), name, opts)
	if err != nil {
		return
	}
	defer want.Close()
	r, err := NewReader(open(), name, opts)
	check(t, err)
	defer r.Close()
	var b Block
	for i, rows := range []int{3, 1, 30, 0, 2, 500, 0, 0} {
		if i == 4 {
			r.Peek(1)
		}
		if !r.ReadBlock(&b, rows) {
			if want.Next() || fmt.Sprint(r.Err()) != fmt.Sprint(want.Err()) {
				t.Fatalf("the blocks end with %v, and the rows with %v", r.Err(), want.Err())
			}
			return
		}
		for at, line := range b.Lines {
			row := want.Row()
			if !want.Next() || line != row.Line || fmt.Sprint(b.Errs[at]) != fmt.Sprint(row.Err) {
				t.Fatalf("got line %d with %v, want line %d with %v", line, b.Errs[at], row.Line, row.Err)
			}
			for column, cell := range row.Cells {
				if got := b.Columns[column].Cell(at); string(got) != string(cell) {
					t.Fatalf("line %d: got %q, want %q", line, got, cell)
				}
				got := b.Columns[column].Numbers()[at]
				if x, err := want.Number(cell); !math.IsNaN(got) && (err != nil || math.Float32bits(float32(got)) != math.Float32bits(float32(x))) {
					t.Fatalf("line %d: %q gives %v, want %v, %v", line, cell, got, x, err)
				}
			}
		}
	}
}

// checkBelowRows puts text where the layout is settled, and the short cuts are taken.
func checkBelowRows(t *testing.T, text string) {
	t.Helper()
	for _, top := range []string{"a,1.5\n", "a;1,5;2\r\n", "a\t1\n", "a 1\n", "1\n"} {
		whole := strings.Repeat(top, sampleRows) + text + strings.Repeat(top, 40)
		CheckBlocks(t, func() io.Reader { return strings.NewReader(whole) }, "t.txt", Options{})
	}
}

func TestBlocksHoldWhatRowsDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	cells := []string{"1", "-0.25", "1.234", "1,234", "12345678", "-1234.5678", "n7", "x y", "", " 2 ", "é", "\u00a03", "-", "1e3", "+", "#", `"a,b"`, `"`, "\r", "\x00"}
	for round := range 300 {
		var text strings.Builder
		separator, usual := []string{",", ";", "\t", " "}[round%4], 1+rng.IntN(len(cells))
		for range 40 + 15000*(round/292) { // the last ones fill the buffer several times
			for i := range 2 + rng.IntN(8)/5 - rng.IntN(8)/7 {
				text.WriteString(separator[:min(i, 1)] + cells[rng.IntN(usual)])
			}
			text.WriteString([]string{"\n", "\n", "\n", "\r\n", "\r\n", "\r", "\n\n"}[rng.IntN(7)])
		}
		checkBelowRows(t, text.String())
	}
}

func TestPlainRowsAreTakenWithEitherLineEnd(t *testing.T) {
	for _, row := range []string{"n1, 0.5\n", "n1,é\r\n"} {
		r, err := NewReader(strings.NewReader(strings.Repeat(row, 100)), "t.csv", Options{})
		check(t, err)
		b := Block{starts: []uint32{0}}
		if r.source.(*scanner).readPlainRows(&b, 50, 2); len(b.Lines) != 50 {
			t.Errorf("%q: took %d rows", row, len(b.Lines))
		}
	}
}

func TestABlockStopsAtLongRows(t *testing.T) {
	r, err := NewReader(strings.NewReader("a\n"+strings.Repeat(strings.Repeat("x", 1<<18)+"\n", 30)), "t.csv", Options{})
	check(t, err)
	var b Block
	if r.ReadBlock(&b, 0); len(b.Lines) != 4 {
		t.Errorf("it holds %d rows", len(b.Lines))
	}
}

// checkShortDecimal holds that short cut to Decimal in what it takes, and to strconv in its bits.
func checkShortDecimal(t *testing.T, cell string) {
	var read [1]float64
	shortDecimals(read[:], []byte(cell+"7.-77777"), []uint32{0, uint32(len(cell) + 1)}, 1)
	x, ok := read[0], !math.IsNaN(read[0])
	if _, length := Decimal([]byte(cell)); ok != (length == len(cell) && length > 0 && length <= 8) {
		t.Fatalf("%q is taken: %v", cell, ok)
	} else if !ok {
		return
	}
	if want, _ := strconv.ParseFloat(cell, 64); math.Float64bits(x) != math.Float64bits(want) {
		t.Fatalf("%q gives %v", cell, x)
	}
}

func TestEveryShapeOfShortDecimal(t *testing.T) {
	var extend func(cell, alphabet string, length int)
	extend = func(cell, alphabet string, length int) {
		checkShortDecimal(t, cell)
		for i := 0; i < len(alphabet) && len(cell) < length; i++ {
			extend(cell+alphabet[i:i+1], alphabet, length)
		}
	}
	extend("", "09.-", 9)
	extend("", "37.-/:\x00\xae\xb0\xff", 5)
}
