package dataset

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/graphstore"
)

// featureType says how the numbers in a feature file are stored.
type featureType int

const (
	asCodes featureType = iota
	asFloats
	asCodesIfWhole // codes if every value is an integer, else floats
)

// features holds the kind of each node or listed edge.
type features struct {
	table graph.Features
	kinds []int32 // nil if the data has no features: then every kind is 0
}

func (f *features) kind(row int) int32 {
	if f.kinds == nil {
		return 0
	}
	return f.kinds[row]
}

// read fills f from a file, which may be absent. If it is to be a table of the set as it is, that is named.
func (f *features) read(w *cache.Writer, as graphstore.Table, from file, typ featureType, want count) error {
	f.table = graph.Features{Kinds: 1}
	if !from.exists {
		return nil
	}
	r := featureReader{w: w, as: as, typ: typ, kinds: scratchFor[int32](w, from, want.n), kindOfLine: map[string]int32{}}
	err := from.scan(0, func(s *rowScanner) error {
		return s.each(want, func() error { return r.add(s) })
	})
	if err != nil || r.interner == nil {
		return err
	}
	if f.table = r.interner.Features(); r.spill != nil {
		f.table.Kinds, f.table.Floats = int(r.spill.kinds), nil
	}
	f.kinds, err = r.kinds.Values()
	return err
}

// withFloats joins the codes of f and the floats of other, row by row.
func (f *features) withFloats(other *features) features {
	if other.kinds == nil {
		return *f
	}
	if f.kinds == nil {
		return *other
	}
	both := graph.Features{CodeColumns: f.table.CodeColumns, FloatColumns: other.table.FloatColumns}
	add := func(pair [2]int32) int32 {
		codes, _ := f.table.Row(int(pair[0]))
		_, floats := other.table.Row(int(pair[1]))
		both.Codes, both.Floats = append(both.Codes, codes...), append(both.Floats, floats...)
		both.Kinds++
		return int32(both.Kinds - 1)
	}
	// Floats mostly come with the same codes each time, which spares hashing.
	type joined struct{ codes, kind int32 }
	first, later := slices.Repeat([]joined{{codes: -1}}, other.table.Kinds), map[[2]int32]int32{}
	kinds := make([]int32, len(f.kinds))
	for i, floats := range other.kinds {
		pair := [2]int32{f.kinds[i], floats}
		if first[floats].codes < 0 {
			first[floats] = joined{pair[0], add(pair)}
		}
		if first[floats].codes == pair[0] {
			kinds[i] = first[floats].kind
		} else if kind, known := later[pair]; known {
			kinds[i] = kind
		} else {
			kinds[i] = add(pair)
			later[pair] = kinds[i]
		}
	}
	return features{both, kinds}
}

// featureReader turns the rows of one file into kinds.
type featureReader struct {
	w        *cache.Writer
	as       graphstore.Table
	typ      featureType
	interner *graph.Interner // nil until the first row gives the width
	spill    *spill          // nil until the interner is full
	kinds    *cache.Array[int32]
	codes    []int32
	floats   []float32
	// kindOfLine spares most parsing: a million atoms share some hundred lines.
	kindOfLine map[string]int32
	lastLine   []byte // an edge's two directions often follow one another
	lastKind   int32
}

func (r *featureReader) add(s *rowScanner) (err error) {
	if r.spill != nil || !bytes.Equal(s.text, r.lastLine) {
		r.lastLine = append(r.lastLine[:0], s.text...)
		r.lastKind, err = r.kindOf(s)
	}
	if err != nil {
		return err
	}
	return r.kinds.Append(r.lastKind)
}

func (r *featureReader) kindOf(s *rowScanner) (int32, error) {
	const maxRemembered, maxRememberedBytes = 1 << 12, 128
	short := len(s.text) <= maxRememberedBytes && r.spill == nil
	if short {
		if kind, ok := r.kindOfLine[string(s.text)]; ok {
			return kind, nil
		}
	}
	row, err := s.numbers()
	if err != nil {
		return 0, err
	}
	if r.typ != asFloats {
		if column := slices.IndexFunc(row, func(x float64) bool { return !isCode(x) }); column >= 0 {
			if r.typ == asCodes {
				return 0, s.cellErrorf(column, "%s is not a 32-bit integer, as a category must be", formatNumber(row[column]))
			}
			if err := r.switchToFloats(); err != nil {
				return 0, err
			}
		}
	}
	if r.convert(row); r.spill != nil {
		return r.spill.kind(r.floats)
	}
	kind := r.interner.Kind(r.codes, r.floats)
	if r.typ == asFloats && r.as != "" && isFull(int(kind)+1, len(row)) {
		r.spill = newSpill(cache.NewArray[float32](r.w, r.as.Floats()), r.interner, r.kinds.Len()+1)
	}
	if short && len(r.kindOfLine) < maxRemembered {
		r.kindOfLine[string(s.text)] = kind
	}
	return kind, nil
}

// convert puts a row in codes or in floats.
func (r *featureReader) convert(row []float64) {
	r.codes, r.floats = r.codes[:0], r.floats[:0]
	for _, x := range row {
		if r.typ == asFloats {
			r.floats = append(r.floats, float32(x))
		} else {
			r.codes = append(r.codes, int32(x))
		}
	}
	if r.interner == nil {
		r.interner = graph.NewInterner(len(r.codes), len(r.floats))
	}
}

// switchToFloats converts the rows read so far. Their kinds can change, since
// large integers that differ may round to the same float.
func (r *featureReader) switchToFloats() error {
	r.typ = asFloats
	if r.interner == nil {
		return nil
	}
	old := r.interner.Features()
	r.interner = nil
	clear(r.kindOfLine)
	newKind, row := make([]int32, old.Kinds), make([]float64, old.Columns())
	for kind := range newKind {
		for column := range row {
			row[column] = old.At(kind, column)
		}
		r.convert(row)
		newKind[kind] = r.interner.Kind(r.codes, r.floats)
	}
	before := r.kinds
	defer before.Drop()
	kinds, err := before.Values()
	r.kinds = cache.NewArray[int32](r.w, "")
	for _, kind := range kinds {
		err = cmp.Or(err, r.kinds.Append(newKind[kind]))
	}
	return err
}
