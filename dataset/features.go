package dataset

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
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

// read fills f from a file, which may be absent.
func (f *features) read(from file, typ featureType, want count) error {
	f.table = graph.Features{Kinds: 1}
	if !from.exists {
		return nil
	}
	r := featureReader{typ: typ, kinds: make([]int32, 0, from.capacity(want.n)), kindOfLine: map[string]int32{}}
	err := from.scan(0, func(s *rowScanner) error {
		return s.each(want, func() error { return r.add(s) })
	})
	if err == nil && r.interner != nil {
		f.table, f.kinds = r.interner.Features(), r.kinds
	}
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
	interner := graph.NewInterner(f.table.CodeColumns, other.table.FloatColumns)
	kinds := make([]int32, len(f.kinds))
	for i := range kinds {
		codes, _ := f.table.Row(int(f.kinds[i]))
		_, floats := other.table.Row(int(other.kinds[i]))
		kinds[i] = interner.Kind(codes, floats)
	}
	return features{interner.Features(), kinds}
}

// featureReader turns the rows of one file into kinds.
type featureReader struct {
	typ      featureType
	interner *graph.Interner // nil until the first row gives the width
	kinds    []int32
	codes    []int32
	floats   []float32
	// kindOfLine spares most parsing: a million atoms share some hundred lines.
	kindOfLine map[string]int32
}

func (r *featureReader) add(s *rowScanner) error {
	const maxRemembered, maxRememberedBytes = 1 << 12, 128
	short := len(s.text) <= maxRememberedBytes
	if short {
		if kind, ok := r.kindOfLine[string(s.text)]; ok {
			r.kinds = append(r.kinds, kind)
			return nil
		}
	}
	row, err := s.numbers()
	if err != nil {
		return err
	}
	if r.typ != asFloats {
		if column := slices.IndexFunc(row, func(x float64) bool { return !isCode(x) }); column >= 0 {
			if r.typ == asCodes {
				return s.cellErrorf(column, "%s is not a 32-bit integer, as a category must be", formatNumber(row[column]))
			}
			r.switchToFloats()
		}
	}
	kind := r.intern(row)
	r.kinds = append(r.kinds, kind)
	if short && len(r.kindOfLine) < maxRemembered {
		r.kindOfLine[string(s.text)] = kind
	}
	return nil
}

func (r *featureReader) intern(row []float64) int32 {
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
	return r.interner.Kind(r.codes, r.floats)
}

// switchToFloats converts the rows read so far. Their kinds can change, since
// large integers that differ may round to the same float.
func (r *featureReader) switchToFloats() {
	r.typ = asFloats
	if r.interner == nil {
		return
	}
	old := r.interner.Features()
	r.interner = nil
	clear(r.kindOfLine)
	newKind, row := make([]int32, old.Kinds), make([]float64, old.Columns())
	for kind := range newKind {
		for column := range row {
			row[column] = old.At(kind, column)
		}
		newKind[kind] = r.intern(row)
	}
	for i, kind := range r.kinds {
		r.kinds[i] = newKind[kind]
	}
}
