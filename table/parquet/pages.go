package parquet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/andybalholm/brotli"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/graphfold/graphfold/internal/unpack"
	"github.com/graphfold/graphfold/table"
)

// The library allocates what a page's header claims, and unpacks a page to any size. This file bounds both.

const maxPageValues = 1 << 26

var errManyValues = errors.New("it has too many values")

func checkPages(f *parquet.File) error {
	var values atomic.Int64
	for _, group := range f.Metadata().RowGroups {
		err := eachColumn(len(group.Columns), func(i int) error {
			chunk := &group.Columns[i].MetaData
			if chunk.NumValues == 0 {
				return nil
			}
			at := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
			return checkChunk(bufio.NewReader(io.NewSectionReader(f, at, chunk.TotalCompressedSize)), &values)
		})
		if err != nil {
			return err
		}
	}
	const leastValueBytes = 4 // in memory, though a run of equal ones takes next to nothing in the file
	if most := unpack.Limit(f.Size()) / leastValueBytes; values.Load() > most {
		return fmt.Errorf("%w: %d, and the limit for so small a file is %d; leave out its constant columns, or save it as CSV", errManyValues, values.Load(), most)
	}
	return nil
}

func checkChunk(pages *bufio.Reader, total *atomic.Int64) error {
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		var h format.PageHeader
		if err := headers.Decode(&h); err != nil {
			return err
		}
		values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues)
		if most := table.MostUnpacked(int64(h.CompressedPageSize)); int64(h.UncompressedPageSize) > most || values > maxPageValues {
			return fmt.Errorf("a page claims %d bytes and %d values, and the limits are %d and %d", h.UncompressedPageSize, values, most, maxPageValues)
		}
		total.Add(int64(max(values, 0)))
		if _, err := pages.Discard(int(h.CompressedPageSize)); err != nil {
			return err
		}
	}
}

// boundedCodecs replaces those whose pages can unpack to thousands of times their size.
var boundedCodecs = parquet.FileCompressionCodecs(
	boundedCodec{&parquet.Gzip, table.Decompress}, boundedCodec{&parquet.Zstd, table.Decompress},
	boundedCodec{&parquet.Brotli, func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(brotli.NewReader(r)), nil }},
)

type boundedCodec struct {
	compress.Codec
	open func(io.Reader) (io.ReadCloser, error)
}

func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) {
	plain, err := c.open(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	page, most := bytes.NewBuffer(dst[:0]), table.MostUnpacked(int64(len(src)))
	if _, err = page.ReadFrom(io.LimitReader(plain, most+1)); int64(page.Len()) > most {
		err = fmt.Errorf("a page unpacks to more than the limit of %d bytes", most)
	}
	return page.Bytes(), err
}
