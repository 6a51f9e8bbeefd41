package table_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/graphfold/graphfold/table"
	_ "github.com/graphfold/graphfold/table/parquet"
	_ "github.com/graphfold/graphfold/table/xlsx"
)

func describe(r *table.Reader, err error) string {
	if err != nil {
		return err.Error()
	}
	defer r.Close()
	text := strings.Join(append(r.Notes, strings.Join(r.Columns, "|")), "\n")
	for r.Next() {
		text += fmt.Sprintf("\n%d: %s", r.Row().Line, bytes.Join(r.Row().Cells, []byte("|")))
	}
	if r.Err() != nil {
		return r.Err().Error()
	}
	return text
}

func TestFilesThatPandasWrote(t *testing.T) {
	long := "n"
	for i := range 700 {
		long += fmt.Sprintf("\n%d: %d", i+1, i)
	}
	for path, want := range map[string]string{
		"testdata/long.parquet": long,
		"testdata/types.parquet": `id|big|single|half|double|flag|price|day|time|class|vector|
1: 007|18446744073709551615|0.1|-1.5|123456789|true|-12.50|2020-02-29|1969-12-31 23:59:59.5|a|[1.5,nan]|4
2: 7|0|1.234|0|1e-30|false|0.05|||b|[]|9
3: |1||2048|-2.5|true||||a||5`,
		"testdata/book.xlsx": `the sheet "Data" is read, and not: Notes
testdata/book.xlsx: what stands above line 3 is skipped as a title
ID|smiles|y
4: 007|CCO|1234.5678
6: 7|CCN|
7: 8|C|1`,
	} {
		stored, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		fromBytes := func(b []byte) string { return describe(table.NewReader(bytes.NewReader(b), path, table.Options{})) }
		for _, got := range []string{describe(table.Open(path, table.Options{})), fromBytes(zstd.EncodeTo(nil, stored))} {
			if got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
		if got := fromBytes(stored[:len(stored)/2]); !strings.Contains(got, "damaged") {
			t.Errorf("half of %s gives %s", path, got)
		}
	}
}

func TestSheetByName(t *testing.T) {
	for sheet, want := range map[string]string{
		"notes": "note\n2: x",
		"other": `testdata/book.xlsx: no sheet is named "other"; there is: Empty, Data, Notes`,
	} {
		if got := describe(table.Open("testdata/book.xlsx", table.Options{Sheet: sheet})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyTheirImportersLinkTheHeavyLibraries(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", ".", "../dataset").Output()
	if text := string(imports); err != nil || !strings.Contains(text, "zstd") || strings.Contains(text, "excelize") || strings.Contains(text, "parquet") {
		t.Errorf("%v; the imports are\n%s", err, text)
	}
}
