package chem

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// Record is one entry of an SD file. Its bytes are valid until the reader's next call, and its lines end in \n alone.
type Record struct {
	Line     int // of its title in the file, from 1
	Title    []byte
	MolBlock []byte // for Parser.MolBlock
	Fields   []Field
	// Err is set if the record is larger than MaxRecordBytes, or holds several molecules. It then has only its line and title.
	Err error
}

// Field is a data item. A value of several lines keeps the breaks between them.
type Field struct{ Name, Value []byte }

// SDFReader splits an SD file, or a lone MOL file, into records. It does not
// read the molecules, so a bad one costs no others, and they can be parsed in parallel.
type SDFReader struct {
	source *bufio.Reader
	lines  int
	bytes  int // of the record so far, kept or not
	text   []byte
	record Record
}

// maxSkippedBytes is how far the end of a record that is too large is looked for.
const maxSkippedBytes = 16 * MaxRecordBytes

// NewSDFReader holds one record of source in memory at a time.
func NewSDFReader(source io.Reader) *SDFReader {
	return &SDFReader{source: bufio.NewReaderSize(source, 1<<16)}
}

// Next returns the next record, or io.EOF after the last. Any other error ends the file.
func (r *SDFReader) Next() (*Record, error) {
	record := &r.record
	*record = Record{Line: r.lines + 1, Fields: record.Fields[:0]}
	r.text, r.bytes = r.text[:0], 0
	for {
		start := len(r.text)
		err := r.appendLine()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if hasPrefix(r.text[start:], "$$$$") {
			r.text = r.text[:start]
			break
		}
		if len(r.text) > MaxRecordBytes {
			record.Err, r.text = errRecordTooLarge, r.text[:start]
		}
		if err != nil && record.Err == nil && len(bytes.TrimSpace(r.text)) == 0 {
			return nil, io.EOF
		}
		if err != nil {
			break
		}
	}
	record.Title, _ = cutLine(r.text)
	record.Title = bytes.TrimSpace(record.Title)
	if record.Err == nil {
		record.split(r.text)
	}
	return record, nil
}

// appendLine adds a line to the text, but little of what would pass the limit.
func (r *SDFReader) appendLine() error {
	start := len(r.text)
	part, err := r.source.ReadSlice('\n')
	if r.lines++; r.lines == 1 {
		part = bytes.TrimPrefix(part, []byte("\ufeff"))
	}
	r.text = append(r.text, part...)
	for r.bytes += len(part); errors.Is(err, bufio.ErrBufferFull) && r.bytes <= maxSkippedBytes; r.bytes += len(part) {
		if part, err = r.source.ReadSlice('\n'); len(r.text) <= MaxRecordBytes {
			r.text = append(r.text, part...)
		}
	}
	if r.bytes > maxSkippedBytes {
		return fmt.Errorf("line %d: no $$$$ follows within the limit of %d bytes", r.record.Line, maxSkippedBytes)
	}
	if bytes.HasSuffix(r.text[start:], []byte("\r\n")) {
		r.text = append(r.text[:len(r.text)-2], '\n')
	}
	return err
}

func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte("\n"))
	return line, rest
}

var errJoinedRecords = errors.New("the record holds more than one molecule; put a line of $$$$ after each")

// split ends the MOL block at "M  END", or failing that at the first data item, so that a broken block keeps its data.
func (record *Record) split(text []byte) {
	const headerLines = 3
	rest := text
	for number := 1; len(rest) > 0; number++ {
		line, after := cutLine(rest)
		if number > headerLines && hasPrefix(line, "> ") {
			break
		}
		if rest = after; number > headerLines && hasPrefix(line, "M  END") {
			break
		}
	}
	record.MolBlock = text[:len(text)-len(rest)]

	for hasCounts := false; len(rest) > 0; {
		var header []byte
		header, rest = cutLine(rest)
		hasCounts = hasCounts || bytes.Contains(header, []byte(" V2000")) || bytes.Contains(header, []byte(" V3000"))
		if hasCounts && hasPrefix(header, "M  END") {
			record.Err, record.MolBlock, record.Fields = errJoinedRecords, nil, record.Fields[:0]
			return
		}
		if header = bytes.TrimSpace(header); !hasPrefix(header, ">") {
			continue
		}
		value, length := rest, 0
		for line, after := cutLine(rest); len(bytes.TrimSpace(line)) > 0; line, after = cutLine(rest) {
			length, rest = len(value)-len(rest)+len(line), after
		}
		if open, end := bytes.IndexByte(header, '<'), bytes.LastIndexByte(header, '>'); open >= 0 && end > open {
			record.Fields = append(record.Fields, Field{header[open+1 : end], value[:length]})
		}
	}
}
