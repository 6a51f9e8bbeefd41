package graph

import "slices"

// Sparse is a matrix in compressed rows, whose entries may each name a kind of
// edge. Reset keeps its memory, so one Sparse serves batch after batch.
type Sparse struct {
	Cols  int
	Start []int32 // rows+1
	Index []int32 // each entry's column
	Coef  []float32
	Kind  []int32 // each entry's row of edge features; empty if entries have none

	transposed, byKind derived
}

// derived is a rearrangement that is made at most once between resets.
type derived struct {
	*Sparse
	current bool
}

// Rows returns the number of finished rows.
func (s *Sparse) Rows() int { return len(s.Start) - 1 }

// Reset leaves s with no rows and the given number of columns.
func (s *Sparse) Reset(cols int) {
	s.Cols, s.Start = cols, append(s.Start[:0], 0)
	s.Index, s.Coef, s.Kind = s.Index[:0], s.Coef[:0], s.Kind[:0]
	s.transposed.current, s.byKind.current = false, false
}

// Dense returns a matrix with an entry for each of the cells, which are rows × cols.
func Dense(rows, cols int, cells []float32) *Sparse {
	s := &Sparse{Cols: cols, Start: make([]int32, rows+1), Index: slices.Repeat(Numbers(cols), rows), Coef: cells}
	for row := range s.Start {
		s.Start[row] = int32(row * cols)
	}
	return s
}

// Picks returns the matrix whose row i has one entry, in column cols[i]. A nil coef makes them all 1.
func Picks(width int, cols []int32, coef []float32) *Sparse {
	if coef == nil {
		coef = slices.Repeat([]float32{1}, len(cols))
	}
	return &Sparse{Cols: width, Start: Numbers(len(cols) + 1), Index: cols, Coef: coef}
}

// Row returns the columns and coefficients of a row's entries.
func (s *Sparse) Row(row int) (cols []int32, coef []float32) {
	return s.Index[s.Start[row]:s.Start[row+1]], s.Coef[s.Start[row]:s.Start[row+1]]
}

// AddColumns adds each column's coefficients to its sum.
func (s *Sparse) AddColumns(sums []float32) {
	for e, col := range s.Index {
		sums[col] += s.Coef[e]
	}
}

// View makes s the first rows of whole, whose memory it shares. Nothing may be added to it.
func (s *Sparse) View(whole *Sparse, rows, cols int) {
	entries := whole.Start[rows]
	s.Cols, s.Start, s.Index, s.Coef, s.Kind = cols, whole.Start[:rows+1], whole.Index[:entries], whole.Coef[:entries], nil
	s.transposed.current, s.byKind.current = false, false
}

// Add puts an entry in the open row.
func (s *Sparse) Add(col int32, coef float32) {
	s.Index, s.Coef = append(s.Index, col), append(s.Coef, coef)
}

// AddEdge puts an entry with a kind in the open row.
func (s *Sparse) AddEdge(col, kind int32, coef float32) {
	s.Add(col, coef)
	s.Kind = append(s.Kind, kind)
}

// EndRow finishes the open row.
func (s *Sparse) EndRow() { s.Start = append(s.Start, int32(len(s.Index))) }

// EntryRows returns each entry's row, in dst's memory. A nil s has no entries.
func (s *Sparse) EntryRows(dst []int32) []int32 {
	if s == nil {
		return dst[:0]
	}
	dst = resize(dst, len(s.Index)+1)
	clear(dst)
	for _, start := range s.Start[1:] {
		dst[start]++
	}
	var row int32
	for e, ended := range dst {
		row += ended
		dst[e] = row
	}
	return dst[:len(s.Index)]
}

// Transposed returns the transpose of s, or nil for nil. It is valid until s is reset.
func (s *Sparse) Transposed() *Sparse {
	if s == nil {
		return nil
	}
	return s.regroup(&s.transposed, s.Cols, s.Index, s.Kind)
}

// ByKind returns a row for each kind, holding that kind's entries. An entry's
// Index is its row in s, and its Kind is its column in s.
func (s *Sparse) ByKind(kinds int) *Sparse { return s.regroup(&s.byKind, kinds, s.Kind, s.Index) }

// regroup sorts the entries by group, keeping their order within each.
func (s *Sparse) regroup(out *derived, groups int, group, kind []int32) *Sparse {
	if out.current {
		return out.Sparse
	}
	if out.Sparse == nil {
		out.Sparse = new(Sparse)
	}
	t := out.Sparse
	t.Reset(s.Rows())
	t.Index, t.Coef, t.Kind = resize(t.Index, len(group)), resize(t.Coef, len(group)), resize(t.Kind, len(kind))
	t.Start = resize(t.Start, groups+2)
	clear(t.Start)
	for _, g := range group {
		t.Start[g+2]++
	}
	for g := range groups {
		t.Start[g+2] += t.Start[g+1]
	}
	next := t.Start[1:]
	for row := range s.Rows() {
		for e := s.Start[row]; e < s.Start[row+1]; e++ {
			slot := next[group[e]]
			next[group[e]]++
			t.Index[slot], t.Coef[slot] = int32(row), s.Coef[e]
			if len(kind) > 0 {
				t.Kind[slot] = kind[e]
			}
		}
	}
	t.Start = t.Start[:groups+1]
	out.current = true
	return t
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
