package parquet

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/table"
)

func TestSparksTimestampIsNoNumber(t *testing.T) {
	const noon, millennium = 12 * 3600 * 1_000_000_000, 2451545 // nanoseconds, and the Julian day of 1 January 2000
	var file bytes.Buffer
	nodetest.Must(0, parquet.Write(&file, []struct{ A deprecated.Int96 }{{deprecated.Int96{noon % (1 << 32), noon >> 32, millennium}}}))
	r := nodetest.Must(table.NewReader(&file, "t", table.Options{}))
	if !r.Next() || string(r.Row().Cells[0]) != "2000-01-01 12:00:00" {
		t.Errorf("got %q, %v", r.Row().Cells, r.Err())
	}
}
