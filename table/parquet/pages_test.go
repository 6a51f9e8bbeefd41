package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/table"
)

func TestManyFullPagesInASmallFileAreRefused(t *testing.T) {
	var sound bytes.Buffer
	nodetest.Must(0, parquet.Write(&sound, []struct{ A int32 }{{1}}))
	metadata := nodetest.Must(parquet.OpenFile(bytes.NewReader(sound.Bytes()), int64(sound.Len()))).Metadata()

	var header format.PageHeader
	header.DataPageHeader.Valid, header.DataPageHeader.V.NumValues = true, maxPageValues
	pages := bytes.Repeat(nodetest.Must(thrift.Marshal(new(thrift.CompactProtocol), &header)), 5)
	chunk := &metadata.RowGroups[0].Columns[0].MetaData
	chunk.DataPageOffset, chunk.TotalCompressedSize = 4, int64(len(pages))
	footer := nodetest.Must(thrift.Marshal(new(thrift.CompactProtocol), metadata))
	file := slices.Concat([]byte("PAR1"), pages, binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), []byte("PAR1"))

	if _, err := table.NewReader(bytes.NewReader(file), "t", table.Options{}); err == nil || !strings.Contains(err.Error(), "its pages claim 335544320 values") {
		t.Errorf("got %v", err)
	}
}
