package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/graphfold/graphfold/internal/testenv"
)

// isMolecule stands in for a parser of SMILES.
func isMolecule(cells [][]byte) bool {
	return len(cells[0]) > 0 && bytes.ContainsAny(cells[0][:1], "CNO") && !bytes.ContainsAny(cells[0], "aeiuR_")
}

// dump writes the columns and the rows with bars between cells, or the error that ends them.
func dump(in io.Reader, name string) string {
	r, err := NewReader(in, name, Options{IsData: isMolecule})
	if err != nil {
		return err.Error()
	}
	defer r.Close()
	lines := []string{strings.Join(r.Columns, "|")}
	for r.Next() {
		if row := r.Row(); row.Err != nil {
			lines = append(lines, fmt.Sprintf("%s:%d: %v", r.Name, row.Line, row.Err))
		} else {
			lines = append(lines, string(bytes.Join(row.Cells, []byte("|"))))
		}
	}
	if r.Err() != nil {
		lines = append(lines, r.Err().Error())
	}
	return strings.Join(lines, " / ")
}

func checkDump(t *testing.T, name, text, want string) {
	t.Helper()
	CheckBlocks(t, func() io.Reader { return strings.NewReader(text) }, name, Options{IsData: isMolecule})
	for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		if got := dump(in, name); got != want {
			t.Errorf("%s with %.200q\n got %.300s\nwant %.300s", name, text, got, want)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	check(t, err)
	check(t, w.Close())
	return packed.String()
}

func TestWaysToSaveOneTable(t *testing.T) {
	const clean = "smiles,name,y\nCCO,\"a, b\",1\nCCN,007,\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.TrimSpace(clean),
		gzipped(t, clean), gzipped(t, clean[:20]) + gzipped(t, clean[20:]), string(zstd.EncodeTo(nil, []byte(clean))),
		"\x50\x2a\x4d\x18\x04\x00\x00\x00size" + string(zstd.EncodeTo(nil, []byte(clean))),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\r\n\n  \n,,\n"), strings.ReplaceAll(clean, "\n", ",\n"),
		"Assay 7, by hand\n\n" + strings.ReplaceAll(clean, "\n", ",,\n"),
		"Assay,,\n,,\n" + clean, "sep=,\n" + clean, strings.Repeat("# a, b, c\n", 30) + clean,
		"smiles;name;y\nCCO;a, b;1\nCCN;007;\n", "smiles\tname\ty\nCCO\ta, b\t1\nCCN\t007\t\n",
		" smiles , name ,\"y\" \nCCO\u00a0, \" a, b\" , 1\n\"CCN\",\"007\",\"\"\n",
	} {
		for _, name := range []string{"t.CSV", "t.txt.gz", "standard input"} {
			checkDump(t, name, text, "smiles|name|y / CCO|a, b|1 / CCN|007|")
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range [][3]string{
		{"t.csv", "smiles;IC50, nM\nCCO;1,5\nCCN;2,5\n", "smiles|IC50, nM / CCO|1,5 / CCN|2,5"},
		{"t.csv", ",smiles\n0,CCO\n", "|smiles / 0|CCO"},
		{"t.csv", "#,smiles\n#1,CCO\n", "#|smiles / #1|CCO"},
		{"t.csv", "Details,,Values,\nid,smiles,a,b\n1,C,2,3\n", "id|smiles|a|b / 1|C|2|3"},
		{"t.csv", "CCO,,\nCCN,1,2\n", "|| / CCO|| / CCN|1|2"},
		{"t.csv", "0,1\n1,2\n", "| / 0|1 / 1|2"},
		{"t.csv", "Canonical smiles\nCCO\n\"\"\n\nCCN\n", "Canonical smiles / CCO /  / CCN"},
		{"t.csv", "My list\n\nsmiles\nCCO\n", "smiles / CCO"},
		{"t.csv", "smiles,y\n", "smiles|y"},
		{"t.csv", "a,b\n\"say \"\"x\"\"\",5\" tall\n\"two\r\nlines\",\"5\" tall\nragged\n", "a|b / say \"x\"|5\" tall / two\r\nlines|\"5\" tall / t.csv:5: wrong number of cells: 1, not 2"},
		{"t.csv", "a,b\nx,1,5\ny,2\nz,3\n", "a|b / t.csv:2: wrong number of cells: 3, not 2; a cell that holds ',' needs quotes / y|2 / z|3"},
		{"t.csv", "a,b\nx,\"1\ny,2\n\"z\",3\n", "a|b / t.csv:2: a quote is opened and not closed / y|2 / z|3"},
		{"t.smi", "CCO\nCCN\n", " / CCO / CCN"},
		{"t.smi", "CCO ethyl alcohol\nCCN\t1,2-x\nCCC\n", "| / CCO|ethyl alcohol / CCN|1,2-x / CCC|"},
		{"t.smi", "CCO 1,2-x\nCCN 1,3-y\n", "| / CCO|1,2-x / CCN|1,3-y"},
		{"t.smi", "C[C@H](N)O |&1:1,2| x\nCCN y\n", "| / C[C@H](N)O |&1:1,2||x / CCN|y"},
		{"t.smi", "smiles,id\nCCO,7\n", "smiles|id / CCO|7"},
		{"t.smi", "#smiles name\nCCO x\n", "#smiles|name / CCO|x"},
		{"t.smi", "smiles name y\nCCO x 1\nCCN 2\n", "smiles|name|y / CCO|x|1 / t.smi:3: wrong number of cells: 2, not 3"},
		{"t.smi", strings.Repeat("CC\tx\n", 30) + "CO\n", "|" + strings.Repeat(" / CC|x", 30) + " / CO|"},
		{"-", "Canonical smiles\nCCO\n", "Canonical smiles / CCO"},
		{"t.txt", "# A graph\n# from to\n0 1\n1  2\n", "from|to / 0|1 / 1|2"},
		{"t.txt", "# Nodes: 3\n# From\tTo\n0\t1\n1\t2\n", "# From|To / 0|1 / 1|2"},
		{"t.csv", "\n \n", "t.csv: the file holds no table"},
		{"t.xls", "\xd0\xcf\x11\xe0\x00\x00", "t.xls: this is not a table in text; unpack it, or save it as CSV in UTF-8 or as xlsx"},
	} {
		checkDump(t, c[0], c[1], c[2])
	}
}

func TestCutOffFileIsAnError(t *testing.T) {
	var text strings.Builder
	for i := range 50000 {
		fmt.Fprintf(&text, "CC,%d.\n", i)
	}
	packed := gzipped(t, text.String())
	CheckBlocks(t, func() io.Reader { return strings.NewReader(packed[:len(packed)/4]) }, "t.gz", Options{})
	got := dump(strings.NewReader(packed[:len(packed)/2]), "t.gz")
	if !strings.HasSuffix(got, ". / t.gz: the file is cut off: unexpected EOF") {
		t.Errorf("it ends in %s", got[len(got)-80:])
	}
}

func TestLimits(t *testing.T) {
	rest := strings.Repeat("x,1\n", maxSpanBytes/3)
	for text, want := range map[string]string{
		strings.Repeat("x", maxRowBytes+9):         "line 1: the row is longer than the limit",
		"a\n1" + strings.Repeat("\n", maxGap+9):    "line 3: more blank lines follow than the limit",
		strings.Repeat("# x\n", maxCommentLines+1): "more lines of comments than the limit",
		strings.Repeat(",x", maxColumns+9):         "line 1: more columns than the limit",
		"a,b\nx,\"1\n" + rest + "x,inches\"\nx,2":  "t.csv:2: a quote is opened and not closed / x|1",
	} {
		if got := dump(strings.NewReader(text), "t.csv"); !strings.Contains(got, want) {
			t.Errorf("got %.100s, want %s", got, want)
		}
	}
}

// endless repeats a row, and counts what has been read.
type endless struct{ rows int }

func (e *endless) Read(p []byte) (int, error) {
	e.rows++
	return copy(p, "CCO,\"a \"\"b\"\"\",1.5\n"), nil
}

func TestRowsComeAtOnceInFlatMemory(t *testing.T) {
	in := new(endless)
	r, err := NewReader(in, "-", Options{IsData: isMolecule})
	check(t, err)
	for range 100 {
		r.Next()
	}
	if in.rows != 100 || r.Row().Line != 100 {
		t.Errorf("line %d came after %d were read", r.Row().Line, in.rows)
	}
	if allocations := testing.AllocsPerRun(1, func() {
		for range 100000 {
			r.Next()
		}
	}); allocations > 0 {
		t.Errorf("rows took %v allocations", allocations)
	}
}

func TestPeekLeavesRowsForNext(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&text, i)
	}
	r, err := NewReader(strings.NewReader(text.String()), "t.csv", Options{})
	check(t, err)
	if peeked := r.Peek(3000); len(peeked) != 3000 || string(peeked[2999].Cells[0]) != "2999" {
		t.Errorf("peeked at %d rows", len(peeked))
	}
	for i := range 5000 {
		if !r.Next() || string(r.Row().Cells[0]) != strconv.Itoa(i) {
			t.Fatalf("row %d is %q", i, r.Row().Cells)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][3]string{
		{"a,b\n1,2", "-1.234", "-1.234"},
		{"a,b\n1,2", "−1e3", "-1000"},
		{"a,b\n1,2", "1,5", "1.5"},
		{"a,b\n1,2", "1,234", "may be a decimal or thousands"},
		{"a,b\n1,2", "1,234.5", "no thousands separator"},
		{"a,b\n1,2", "1_000", "not a number"},
		{"a,b\n1,2", "<5", "not a number"},
		{"a,b\n1,2", "1e39", "too large"},
		{"a,b\n1,2", "N/A", "NaN"},
		{"a;b\n1;2", "1,234", "1.234"},
		{"a;b\n1;2", "0.125", "0.125"},
		{"a;b\n1;2", "1.234", "may be a decimal or thousands"},
		{"a;b\n1;2,5", "1.234,5", "no thousands separator"},
		{"a;b\n1;2.5", "1.234", "1.234"},
		{"a;b\n1;2.5", "1,234", "may be a decimal or thousands"},
		{"a\tb\n1\t2,5", "1,234", "1.234"},
	} {
		r, err := NewReader(strings.NewReader(c[0]), "t.csv", Options{})
		check(t, err)
		x, err := r.Number([]byte(c[1]))
		if err == nil && fmt.Sprint(x) != c[2] || err != nil && !strings.Contains(err.Error(), " "+c[2]) {
			t.Errorf("%s in %q gives %v, %v; want %s", c[1], c[0], x, err, c[2])
		}
	}
}

func TestColumnsByName(t *testing.T) {
	r, err := NewReader(strings.NewReader("Node ID,y,Y,,pk,PK\n1,2,3,4,5,6\n"), "t.csv", Options{})
	check(t, err)
	for name, want := range map[string]string{
		"node_id": "0 <nil>", "Y": "2 <nil>", "column 4": "3 <nil>",
		"Pk": `0 t.csv: columns 5 and 6 are both named "Pk"; rename one`,
		"z":  `0 t.csv: no column is named "z"; there is: "Node ID", "y", "Y", "column 4", "pk", "PK"`,
	} {
		if got := fmt.Sprint(r.Column(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPublishedTablesAgainstEncodingCSV(t *testing.T) {
	paths, err := filepath.Glob(testenv.Data(t, "molecules/*/*.csv"))
	if check(t, err); len(paths) == 0 {
		t.Fatal("there are no tables")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(t, err)
		records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		check(t, err)
		var want []string
		for _, record := range records {
			for i := range record {
				record[i] = strings.TrimSpace(record[i])
			}
			if strings.Join(record, "") != "" {
				want = append(want, strings.Join(record, "|"))
			}
		}
		if dump(bytes.NewReader(text), path) != strings.Join(want, " / ") {
			t.Errorf("%s differs", path)
		}
	}
}

// FuzzReader checks that the rows do not depend on how the bytes arrive, nor on being read in blocks.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{"a,b\r\n\"x\"\"\r\ny\" ,1\r\"", "# a b\nC |x| \"y z\"\n", "t;;\n\na;b;c\n1,5;2;3"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, smi bool) {
		name := map[bool]string{true: "t.smi", false: "t.txt"}[smi]
		checkDump(t, name, text, dump(strings.NewReader(text), name))
		checkBelowRows(t, text)
	})
}

// FuzzRoundTrip reads back what encoding/csv writes, below enough rows to settle the layout.
func FuzzRoundTrip(f *testing.F) {
	f.Add("x\"y", " a,\nb", "")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		text := bytes.NewBufferString(strings.Repeat("a,b,c\n", sampleRows))
		check(t, csv.NewWriter(text).WriteAll([][]string{{a, b, c + "."}}))
		r, err := NewReader(text, "t.csv", Options{})
		check(t, err)
		var got []string
		for r.Next() {
			check(t, r.Row().Err)
			got = []string{string(r.Row().Cells[0]), string(r.Row().Cells[1]), string(r.Row().Cells[2])}
		}
		if want := []string{strings.TrimSpace(a), strings.TrimSpace(b), strings.TrimSpace(c + ".")}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// FuzzDecimal holds the short cut to strconv's results, bit for bit.
func FuzzDecimal(f *testing.F) {
	for _, seed := range []string{"-0", "0.1", "12.", "123456789.012345", "9007199254740993", "1.5e3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkShortDecimal(t, text)
		if x, length := Decimal([]byte(text)); length > 0 {
			if want, err := strconv.ParseFloat(text[:length], 64); err != nil || math.Float64bits(x) != math.Float64bits(want) {
				t.Errorf("got %v, want %v, %v", x, want, err)
			}
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	const rows = 1 << 20
	text := "id,smiles,y\n" + strings.Repeat("Z1234567,Cc1cn2c(n1)CCC(NC(=O)Cc1c(C)noc1Cl)C2,-3.25\n", rows)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r, err := NewReader(strings.NewReader(text), "t.csv", Options{})
		check(b, err)
		for r.Next() {
		}
	}
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}
