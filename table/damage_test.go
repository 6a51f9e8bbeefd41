package table_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/table"
)

func described(stored []byte) string {
	return describe(table.NewReader(bytes.NewReader(stored), "t", table.Options{}))
}

// partsOf unpacks a workbook.
func partsOf(book []byte) map[string][]byte {
	parts := map[string][]byte{}
	for _, f := range nodetest.Must(zip.NewReader(bytes.NewReader(book), int64(len(book)))).File {
		parts[f.Name] = nodetest.Must(io.ReadAll(nodetest.Must(f.Open())))
	}
	return parts
}

// bookWith packs a workbook with one part replaced.
func bookWith(parts map[string][]byte, name string, content []byte, method uint16) []byte {
	var book bytes.Buffer
	w := zip.NewWriter(&book)
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		text := parts[part]
		if part == name {
			text = content
		}
		nodetest.Must(nodetest.Must(w.CreateHeader(&zip.FileHeader{Name: part, Method: method})).Write(text))
	}
	nodetest.Must(0, w.Close())
	return book.Bytes()
}

const firstSheet = "xl/worksheets/sheet1.xml"

func datedBook(from1904 bool) []byte {
	book := excelize.NewFile()
	nodetest.Must(0, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	nodetest.Must(0, book.SetSheetRow("Sheet1", "A1", &[]any{"a", "b", "c", "d", "e", "f"}))
	nodetest.Must(0, book.SetSheetRow("Sheet1", "A3", &[]any{
		time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), time.Date(2023, 5, 1, 13, 30, 5, 0, time.UTC), 45047, int64(1234567890123456), "update",
	}))
	nodetest.Must(0, book.SetCellDefault("Sheet1", "F3", "1.1000000000000001"))
	for cell, format := range map[string]string{"B3": `dd\.\ mmm`, "C3": `[Red]0.0 "days"`, "E3": "d/m/yy"} {
		nodetest.Must(0, book.SetCellStyle("Sheet1", cell, cell, nodetest.Must(book.NewStyle(&excelize.Style{CustomNumFmt: &format}))))
	}
	return nodetest.Must(book.WriteToBuffer()).Bytes()
}

func TestADateIsNoNumber(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		if got, want := described(datedBook(from1904)), "a|b|c|d|e|f\n3: 2024-02-29|2023-05-01 13:30:05|45047|1234567890123456|update|1.1"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWaysToWriteACell(t *testing.T) {
	parts := partsOf(datedBook(false))
	parts["xl/sharedStrings.xml"] = []byte(`<sst><si><t>a</t></si><si><r><t>H</t></r><r><rPr><b/></rPr><t>2</t></r><r><t>O</t></r><rPh><t>mizu</t></rPh></si><si/></sst>`)
	const header = `<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="inlineStr"><x:is><x:t>b</x:t></x:is></x:c><x:c t="str"><x:f>A1</x:f><x:v>c</x:v></x:c></x:row>`
	for row, want := range map[string]string{
		`<row r="4"><c r="A4" t="s"><v>1</v></c><c r="C4"><f>1+1</f><v>2</v></c><c r="F4" s="1"/></row>`:                  "a|b|c\n4: H2O||2",
		`<row><c r="B2" t="b"><v>1</v></c><c t="e"><v>#N/A</v></c></row>`:                                                 "a|b|c\n2: |1|#N/A",
		`<row/><row><c t="s"><v>2</v></c></row><row><c t="inlineStr"><is><t>x_x000D_&lt;_x005F_x0041_</t></is></c></row>`: "a|b|c\n4: x\r<_x0041_||",
		`<row><c t="str"><v>1.1000000000000001</v></c><c s="1"><v>1</v></c><c s="1"><v>-1</v></c></row>`:                  "a|b|c\n2: 1.1000000000000001|1900-01-01|-1",
		`<row><c t="s"><v>3</v></c></row>`:    `t: cannot read: row 2: the workbook is damaged: it has no text "3"`,
		`<row><c r="XFE2"><v>3</v></c></row>`: `t: cannot read: row 2: the cell "XFE2" lies outside a sheet`,
	} {
		sheet := `<x:worksheet xmlns:x="main" xmlns="main"><x:sheetData>` + header + row + `</x:sheetData></x:worksheet>`
		if got := described(bookWith(parts, firstSheet, []byte(sheet), zip.Store)); got != want {
			t.Errorf("%s: got %q, want %q", row, got, want)
		}
	}
}

const usualRows = `<row r="2" spans="1:3" x14ac:dyDescent="0.25"><c r="A2" t="s"><v>1</v></c><c r="B2" s="1"><v>45047</v></c><c r="D2" s="0" t="n"><v>1.1000000000000001</v></c></row>` +
	`<row r="3"><c r="A3" s="1"/></row><row r="5"><c r="A5" t="inlineStr"><is><t> a "b" </t></is></c><c r="C5" t="str"><v>x_x0041_</v></c></row>`

func sheetOf(rows string) []byte {
	return []byte(`<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c></row>` + rows + `</sheetData></worksheet>`)
}

// checkAgainstDecoder also reads a sheet with a space after each row, which leaves them all to encoding/xml.
func checkAgainstDecoder(t *testing.T, parts map[string][]byte, sheet []byte) {
	t.Helper()
	spaced := bytes.ReplaceAll(sheet, []byte("><row"), []byte("> <row"))
	if got, want := described(bookWith(parts, firstSheet, sheet, zip.Store)), described(bookWith(parts, firstSheet, spaced, zip.Store)); got != want {
		t.Fatalf("%.999s\n got %.999q\nwant %.999q", sheet, got, want)
	}
}

func TestUsualRowsAreReadAsXMLWouldBe(t *testing.T) {
	parts := partsOf(datedBook(false))
	delete(parts, "xl/theme/theme1.xml")
	for at := range len(usualRows) {
		for _, change := range []string{"", `"`, "&amp;", "\r", "\xe9", ":", "9"} {
			checkAgainstDecoder(t, parts, sheetOf(usualRows[:at]+change+usualRows[at+1:]))
		}
	}
	long := sheetOf(strings.Repeat(usualRows, 2000))
	checkAgainstDecoder(t, parts, long)
	checkAgainstDecoder(t, parts, append([]byte(`<?xml version="1.0" encoding="ISO-8859-1"?>`), long...))
}

func TestARowCannotRepeatALongTextWithoutEnd(t *testing.T) {
	parts := partsOf(datedBook(false))
	parts["xl/sharedStrings.xml"] = []byte("<sst><si><t>a</t></si><si><t>" + strings.Repeat("x", 1<<20) + "</t></si></sst>")
	sheet := sheetOf(`<row r="2">` + strings.Repeat(`<c r="A2" t="s"><v>1</v></c>`, 17) + "</row>")
	if got := described(bookWith(parts, firstSheet, sheet, zip.Store)); !strings.Contains(got, "row 2: the row is longer than the limit") {
		t.Errorf("got %.200q", got)
	}
}

func TestDamageAndBombsAreRefused(t *testing.T) {
	parts, zeros := partsOf(datedBook(false)), make([]byte, 72<<20)
	sheet := parts[firstSheet]
	var page bytes.Buffer
	nodetest.Must(0, parquet.Write(&page, slices.Repeat([]struct{ A []byte }{{zeros[:1<<16]}}, len(zeros)>>16), parquet.Compression(&parquet.Zstd), parquet.PageBufferSize(2*len(zeros))))
	for want, stored := range map[string][]byte{
		"XML syntax error":         bookWith(parts, firstSheet, sheet[:bytes.Index(sheet, []byte(`<row r="3"`))], zip.Store),
		"checksum error":           bytes.Replace(bookWith(parts, "", nil, zip.Store), []byte("45047"), []byte("45048"), 1),
		"unpack to more than":      bookWith(parts, firstSheet, zeros, zip.Deflate),
		"a page claims":            page.Bytes(),
		"limit of 268435456 bytes": append(zstd.EncodeTo(nil, []byte("PAR1")), bytes.Repeat(zstd.EncodeTo(nil, zeros[:1<<20]), 4096)...),
		"window size exceeded":     []byte("\x28\xb5\x2f\xfd\x00\x98\x09\x00\x00x"),
	} {
		if got := described(stored); !strings.Contains(got, want) {
			t.Errorf("got %.200q, want %s", got, want)
		}
	}
}

func TestAStreamMayUnpackOnlySoFar(t *testing.T) {
	frames := bytes.Repeat(zstd.EncodeTo(nil, make([]byte, 1<<20)), 4096)
	read, err := io.Copy(io.Discard, nodetest.Must(table.Decompress(bytes.NewReader(frames))))
	if err == nil || !strings.Contains(err.Error(), "it unpacks to more than") || read < 1<<30 || read > 1<<30+256*int64(len(frames)) {
		t.Errorf("read %d bytes of %d, then %v", read, len(frames), err)
	}
}

func TestPeekStopsAtLongRows(t *testing.T) {
	r := nodetest.Must(table.NewReader(strings.NewReader("a\n"+strings.Repeat("1\n", 30)+strings.Repeat(strings.Repeat("x", 1<<20)+"\n", 70)), "t.csv", table.Options{}))
	peeked, rows := len(r.Peek(1000)), 0
	for r.Next() {
		rows++
	}
	if peeked != 30+64 || rows != 100 {
		t.Errorf("peeked at %d of %d rows", peeked, rows)
	}
}

// checkRows reads a table to its end, or for long enough.
func checkRows(t *testing.T, stored []byte) {
	table.CheckBlocks(t, func() io.Reader { return bytes.NewReader(stored) }, "t", table.Options{})
	r, err := table.NewReader(bytes.NewReader(stored), "t", table.Options{})
	if err != nil {
		return
	}
	defer r.Close()
	for rows, last := 0, 0; rows < 10_000 && r.Next(); rows++ {
		if len(r.Row().Cells) != len(r.Columns) || r.Row().Line <= last {
			t.Fatalf("line %d follows line %d, with %d cells for %d columns", r.Row().Line, last, len(r.Row().Cells), len(r.Columns))
		}
		last = r.Row().Line
	}
}

func FuzzParquet(f *testing.F) {
	for _, name := range []string{"types", "long"} {
		f.Add(nodetest.Must(os.ReadFile(fmt.Sprintf("testdata/%s.parquet", name))))
	}
	f.Fuzz(checkRows)
}

// FuzzWorkbook changes one part, since a change to the packed bytes would only fail a checksum.
func FuzzWorkbook(f *testing.F) {
	parts := partsOf(datedBook(false))
	names := []string{firstSheet, "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"}
	for i, name := range names {
		f.Add(uint8(i), parts[name])
	}
	f.Add(uint8(0), sheetOf(usualRows))
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		name := names[int(which)%len(names)]
		if checkRows(t, bookWith(parts, name, content, zip.Store)); name == firstSheet && !bytes.Contains(content, []byte("CDATA")) {
			checkAgainstDecoder(t, parts, content)
		}
	})
}
