package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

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

// pageOfSeven has one value, whatever it claims.
func pageOfSeven(claimed int32, levels ...byte) []byte {
	size := int32(len(levels) + 4)
	h := format.PageHeader{Type: format.DataPageV2, CompressedPageSize: size, UncompressedPageSize: size}
	h.DataPageHeaderV2.Valid = true
	h.DataPageHeaderV2.V = format.DataPageHeaderV2{NumValues: claimed, NumRows: claimed, DefinitionLevelsByteLength: int32(len(levels))}
	return slices.Concat(nodetest.Must(thrift.Marshal(new(thrift.CompactProtocol), &h)), levels, []byte{7, 0, 0, 0})
}

// openPages opens a file with one column of optional integers, and a row for each page.
func openPages(pages ...[]byte) (*table.Reader, error) {
	var sound bytes.Buffer
	nodetest.Must(0, parquet.Write(&sound, []struct{ A *int32 }{{new(int32(1))}}))
	metadata := nodetest.Must(parquet.OpenFile(bytes.NewReader(sound.Bytes()), int64(sound.Len()))).Metadata()
	body, rows, chunk := slices.Concat(pages...), int64(len(pages)), &metadata.RowGroups[0].Columns[0].MetaData
	chunk.DataPageOffset, chunk.TotalCompressedSize, chunk.NumValues = 4, int64(len(body)), rows
	metadata.RowGroups[0].NumRows, metadata.NumRows = rows, rows
	footer := nodetest.Must(thrift.Marshal(new(thrift.CompactProtocol), metadata))
	file := slices.Concat([]byte("PAR1"), body, binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), []byte("PAR1"))
	return table.NewReader(bytes.NewReader(file), "t", table.Options{})
}

func TestManyFullPagesInASmallFileAreRefused(t *testing.T) {
	_, err := openPages(slices.Repeat([][]byte{pageOfSeven(maxPageValues)}, 5)...)
	if err == nil || !strings.Contains(err.Error(), "it has too many values: 335544320,") || strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatFailsAtALaterPageStillCloses(t *testing.T) {
	r := nodetest.Must(openPages(pageOfSeven(1, 2, 1), pageOfSeven(1)))
	if !r.Next() || string(r.Row().Cells[0]) != "7" || r.Next() || r.Err() == nil || r.Close() != nil {
		t.Errorf("the reading ended with %v", r.Err())
	}
}
