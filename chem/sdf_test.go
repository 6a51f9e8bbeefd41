package chem_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/graphfold/graphfold/chem"
)

const methane = "\n\n  1  0\n    0.0000    0.0000    0.0000 C   0  0\nM  END\n"

// summarise describes each record on a line.
func summarise(t *testing.T, file string) (records []string) {
	t.Helper()
	var p chem.Parser
	for record := range sdfRecords(t, iotest.HalfReader(strings.NewReader(file))) {
		err := record.Err
		if err == nil {
			_, err = p.MolBlock(record.MolBlock)
		}
		records = append(records, fmt.Sprintf("%d %q %q %v", record.Line, record.Title, record.Fields, err))
	}
	return records
}

func TestSDFRecords(t *testing.T) {
	file := "first\n" + methane + ">  <id>  (1)\n007\n\n> <note>\ntwo\n> lines\n\n> <blank>\n\n$$$$\n" +
		"cut short\n\n\n  9  0\n> <id>\nb\n\n$$$$\n" +
		"$$$$\n" +
		"\n" + methane + "> <id>\nlast"
	want := []string{
		`1 "first" [{"id" "007"} {"note" "two\n> lines"} {"blank" ""}] <nil>`,
		`17 "cut short" [{"id" "b"}] the MOL block ends before its last atom`,
		`25 "" [] the MOL block ends before its counts line`,
		`26 "" [{"id" "last"}] <nil>`,
	}
	for name, file := range map[string]string{
		"unended":     file,
		"blank lines": file + "\n\n$$$$\n\n \n",
		"Windows":     "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
	} {
		if got := summarise(t, file); !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestSDFPassesOverAHugeRecord(t *testing.T) {
	const manyLines = chem.MaxRecordBytes / 50
	for lines, filler := range map[int]string{1: strings.Repeat("x", 2*chem.MaxRecordBytes) + "\n", manyLines: strings.Repeat(strings.Repeat("x", 99)+"\n", manyLines)} {
		got := summarise(t, "huge\n"+methane+filler+"$$$$\nnext\n"+methane)
		want := []string{`1 "huge" [] the record is larger than the limit of 4194304 bytes`, fmt.Sprintf(`%d "next" [] <nil>`, 8+lines)}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSDFReportsAFailedRead(t *testing.T) {
	source := io.MultiReader(strings.NewReader("title\n"+methane), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := chem.NewSDFReader(source).Next(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestARecordWithNoEndIsRefused(t *testing.T) {
	_, err := chem.NewSDFReader(strings.NewReader(strings.Repeat("x", 17*chem.MaxRecordBytes))).Next()
	if err == nil || !strings.Contains(err.Error(), "line 1: no $$$$ follows") {
		t.Errorf("got %v", err)
	}
}
