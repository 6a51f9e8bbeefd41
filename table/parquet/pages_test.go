package parquet

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/table"
)

func TestEachBoundedCodecReadsItsPages(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Gzip, &parquet.Zstd, &parquet.Brotli} {
		var file bytes.Buffer
		nodetest.Must(0, parquet.Write(&file, []struct{ A string }{{"ant"}}, parquet.Compression(codec)))
		r := nodetest.Must(table.NewReader(&file, "t", table.Options{}))
		if !r.Next() || string(r.Row().Cells[0]) != "ant" {
			t.Errorf("%v: got %q, %v", codec, r.Row().Cells, r.Err())
		}
	}
}

func TestAPageCannotUnpackWithoutEnd(t *testing.T) {
	bomb := bytes.Repeat(nodetest.Must(parquet.Zstd.Encode(nil, make([]byte, 1<<20))), 200)
	if _, err := (boundedCodec{&parquet.Zstd, table.Decompress}).Decode(nil, bomb); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
