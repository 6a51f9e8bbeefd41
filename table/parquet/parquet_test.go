package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/table"
)

type mixed struct {
	Plain    float64
	Coded    float64 `parquet:",dict"`
	Split    float32 `parquet:",split"`
	Maybe    *float64
	Small    int32 `parquet:",dict"`
	Large    int64 `parquet:",delta"`
	Unsigned uint32
	Name     string  `parquet:",dict"`
	List     []int32 `parquet:",list"`
	Flag     bool
}

// mixedRows has odd values so seldom that most small pages are without them.
func mixedRows(n int) (rows []mixed) {
	rng := rand.New(rand.NewPCG(3, 4))
	float := func() float64 {
		if odd := []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 1e300, 1 << 63, 5e-324, 7}; rng.IntN(100) == 0 {
			return odd[rng.IntN(len(odd))]
		}
		return rng.NormFloat64()
	}
	for i := range n {
		row := mixed{
			Plain: float(), Coded: math.Round(4*float()) / 4, Split: float32(float()), Small: rng.Int32N(9) - 4, Large: int64(i),
			Unsigned: rng.Uint32(), Name: fmt.Sprint(" n", rng.IntN(50)), List: []int32{1, -2, 3}[:rng.IntN(4)], Flag: i%3 == 0,
		}
		if rng.IntN(100) > 0 {
			row.Maybe = new(float())
		}
		if rng.IntN(100) == 0 {
			row.Large += 1 << 53
		}
		rows = append(rows, row)
	}
	return rows
}

func (m mixed) cells() []string {
	float := func(x float64, bits int) string { return string(writeFloat(nil, x, bits)) }
	maybe := ""
	if m.Maybe != nil {
		maybe = float(*m.Maybe, 64)
	}
	return []string{
		float(m.Plain, 64), float(m.Coded, 64), float(float64(m.Split), 32), maybe, fmt.Sprint(m.Small), fmt.Sprint(m.Large),
		fmt.Sprint(m.Unsigned), m.Name[1:], strings.ReplaceAll(fmt.Sprint(m.List), " ", ","), fmt.Sprint(m.Flag),
	}
}

func TestBlocksHoldWhatWasWritten(t *testing.T) {
	rows := mixedRows(3000)
	for _, opts := range [][]parquet.WriterOption{
		nil,
		{parquet.PageBufferSize(200), parquet.MaxRowsPerRowGroup(700), parquet.DataPageVersion(1)},
		{parquet.PageBufferSize(500), parquet.Compression(&parquet.Snappy)},
	} {
		var file bytes.Buffer
		w := parquet.NewGenericWriter[mixed](&file, opts...)
		for i := range rows {
			nodetest.Must(w.Write(rows[i : i+1]))
		}
		nodetest.Must(0, w.Close())
		r := nodetest.Must(table.NewReader(&file, "t", table.Options{}))
		read, quick := 0, 0
		for b := new(table.Block); r.ReadBlock(b, 1+read%411); read += len(b.Lines) {
			for row, line := range b.Lines {
				for column, want := range rows[read+row].cells() {
					got, x := b.Columns[column].Cell(row), b.Columns[column].Numbers()[row]
					if string(got) != want || line != read+row+1 {
						t.Fatalf("row %d, column %d: got %q on line %d, want %q", read+row, column, got, line, want)
					} else if math.IsNaN(x) {
						continue
					}
					if y, err := r.Number(got); err != nil || math.Float32bits(float32(x)) != math.Float32bits(float32(y)) {
						t.Fatalf("%q gives %v", got, x)
					}
					quick++
				}
			}
		}
		if read != len(rows) || r.Err() != nil || quick < len(rows) {
			t.Errorf("read %d rows, with %d numbers: %v", read, quick, r.Err())
		}
	}
}

func TestABlockStopsAtLongCells(t *testing.T) {
	type row struct {
		A string `parquet:",dict"`
	}
	var file bytes.Buffer
	long := row{strings.Repeat("x", 1<<19)}
	nodetest.Must(0, parquet.Write(&file, []row{long, long, long, long}))
	var b table.Block
	if nodetest.Must(table.NewReader(&file, "t", table.Options{})).ReadBlock(&b, 0); len(b.Lines) != 2 {
		t.Errorf("it holds %d rows", len(b.Lines))
	}
}

// listedPages gives pages that a test has cut.
type listedPages struct {
	parquet.Pages
	list []parquet.Page
}

func (p *listedPages) Close() error { return nil }

func (p *listedPages) ReadPage() (page parquet.Page, err error) {
	if len(p.list) == 0 {
		return nil, io.EOF
	}
	page, p.list = p.list[0], p.list[1:]
	return page, nil
}

// pageOf holds some values of a list.
type pageOf struct {
	parquet.Page
	values []parquet.Value
}

func (p pageOf) NumValues() int64 { return int64(len(p.values)) }

func (p pageOf) Values() parquet.ValueReader {
	return parquet.ValueReaderFunc(func(into []parquet.Value) (int, error) { return copy(into, p.values), io.EOF })
}

func TestListsRunOnAcrossPagesAndColumnsEndTogether(t *testing.T) {
	value := func(x int32, repeats int) parquet.Value { return parquet.Int32Value(x).Level(repeats, 1, 0) }
	lists := func(pages ...[]parquet.Value) *column {
		listed := new(listedPages)
		for _, values := range pages {
			listed.list = append(listed.list, pageOf{values: values})
		}
		return &column{write: writePlain, isList: true, pages: listed}
	}
	s := source{columns: []*column{
		lists([]parquet.Value{value(1, 0), value(2, 1)}, nil, []parquet.Value{value(3, 1), value(4, 0)}),
		lists([]parquet.Value{value(5, 0)}),
	}}
	var row table.Row
	if err := s.Read(&row); err != nil || fmt.Sprintf("%s", row.Cells) != "[[1,2,3] [5]]" {
		t.Errorf("got %s, %v", row.Cells, err)
	}
	if err := s.Read(&row); !errors.Is(err, errUneven) {
		t.Errorf("got %s, %v", row.Cells, err)
	}
}
