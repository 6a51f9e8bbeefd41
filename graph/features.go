package graph

// Features is a table of feature rows, called kinds, which are distinct unless they are millions. A row is its
// integer codes (categories) followed by its floats (measurements). Data with
// no features has one kind with no columns.
type Features struct {
	Kinds        int
	CodeColumns  int
	FloatColumns int
	Codes        []int32   // Kinds × CodeColumns
	Floats       []float32 // Kinds × FloatColumns, all finite
}

// Columns returns the length of a row.
func (f *Features) Columns() int { return f.CodeColumns + f.FloatColumns }

// At returns one cell, whether it is a code or a float.
func (f *Features) At(kind, column int) float64 {
	if column < f.CodeColumns {
		return float64(f.Codes[kind*f.CodeColumns+column])
	}
	return float64(f.Floats[kind*f.FloatColumns+column-f.CodeColumns])
}

// Row returns one kind's codes and floats. They share the table's memory.
func (f *Features) Row(kind int) (codes []int32, floats []float32) {
	return f.Codes[kind*f.CodeColumns:][:f.CodeColumns], f.Floats[kind*f.FloatColumns:][:f.FloatColumns]
}
