package molecules

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/table"
)

// sampleRows is how many rows tell which column holds the SMILES.
const sampleRows = 200

func (s *Source) startTable(text io.Reader, layout Layout) error {
	var parser chem.Parser
	isSMILES := func(cell []byte) bool {
		_, err := parseCell(&parser, cell)
		return err == nil
	}
	r, err := table.NewReader(text, s.Name, table.Options{Sheet: layout.Sheet, IsData: func(cells [][]byte) bool {
		// A target may well be named CO or P.
		return slices.ContainsFunc(cells, isSMILES) && !slices.ContainsFunc(cells, func(cell []byte) bool { return namesSMILES(string(cell)) })
	}})
	if err != nil {
		return err
	}
	s.header, s.number, s.closers, s.Notes = r, r.Number, append(s.closers, r), slices.Clone(r.Notes)
	if !r.HasHeader {
		takeHeader(r, isSMILES)
	}
	if layout.SMILES == "" && layout.Preferred != "" && r.HasHeader && r.Find(layout.Preferred) != nil {
		layout.SMILES = layout.Preferred
	}
	if layout.SMILES != "" {
		s.smiles, err = r.Column(layout.SMILES)
	} else {
		s.smiles, err = findSMILES(r, isSMILES)
	}
	if err != nil {
		return r.WithNotes(err)
	}
	var first *table.Row
	if r.HasHeader && layout.SMILES == "" && s.headerIsData() {
		first = takeBackHeader(r)
	}
	if !r.HasHeader {
		r.Columns[s.smiles] = "smiles"
	}
	s.note("molecules: the SMILES in the column %q", r.Label(s.smiles))
	s.next = func(c *Chunk) (bool, error) {
		row := first
		if first = nil; row == nil && r.Next() {
			row = r.Row()
		} else if row == nil {
			return false, r.Err()
		}
		c.add(row.Line, row.Err, row.Cells, s.smilesIn(row.Cells))
		return true, nil
	}
	return nil
}

// spelledAsSMILES matches what is meant as a SMILES, valid or not.
var spelledAsSMILES = regexp.MustCompile(`^(\[[^\]]*\]|Cl|Br|[-BCNOPSFIbcnops*=#:/\\.()%0-9])+$|^\S*[A-Z][(=1-9\[]\S*[CNOcno]\S*$`)

// headerIsData tells a first row whose SMILES is not valid from a header. A list of words seldom has a header.
func (s *Source) headerIsData() bool {
	name := s.header.Columns[s.smiles]
	if namesSMILES(name) || slices.Contains([]string{"mol", "molecule", "structure", "compound", "ligand", "drug"}, strings.TrimSuffix(table.Key(name), "s")) {
		return false
	}
	return spelledAsSMILES.MatchString(name) || s.smiles == 0 && (s.header.Separator == ' ' || table.HoldsSMILES(table.Extension(s.Name)))
}

// takeBackHeader returns as a row what was taken for a header only because its SMILES is not valid.
func takeBackHeader(r *table.Reader) *table.Row {
	row := &table.Row{Line: 1}
	if next := r.Peek(1); len(next) > 0 {
		row.Line = max(next[0].Line-1, 1)
	}
	for _, name := range r.Columns {
		row.Cells = append(row.Cells, []byte(name))
	}
	clear(r.Columns)
	r.HasHeader = false
	return row
}

// takeHeader makes a header of what was taken for a row only because a name in it, such as S or CNS, reads as a SMILES.
func takeHeader(r *table.Reader, isSMILES func([]byte) bool) {
	rows := r.Peek(sampleRows)
	if len(rows) < 2 || rows[0].Err != nil || r.Separator == ' ' {
		return
	}
	hasStructures := false
	for column, cell := range rows[0].Cells {
		isStructures := shareOfSMILES(rows[1:], column, isSMILES) >= 0.5
		if _, err := r.Number(cell); err == nil && len(cell) > 0 || isStructures && (len(cell) == 0 || isSMILES(cell) || spelledAsSMILES.Match(cell)) {
			return
		}
		hasStructures = hasStructures || isStructures
	}
	if r.HasHeader = hasStructures; r.HasHeader && r.Next() {
		for column, name := range r.Row().Cells {
			r.Columns[column] = string(name)
		}
	}
}

// shareOfSMILES goes by a column's cells that are filled.
func shareOfSMILES(rows []table.Row, column int, isSMILES func([]byte) bool) float64 {
	var filled, valid float64
	for _, row := range rows {
		if cell := row.Cells[column]; isSMILES(cell) {
			filled, valid = filled+1, valid+1
		} else if len(cell) > 0 {
			filled++
		}
	}
	return valid / max(filled, 1)
}

// smilesIn puts back the CXSMILES block that a file of words has cut off, and cuts off a name that its first rows gave no column.
func (s *Source) smilesIn(cells [][]byte) []byte {
	if len(cells) == 1 && s.header.Separator == ' ' && table.HoldsSMILES(table.Extension(s.Name)) {
		if smiles, name, _ := bytes.Cut(cells[0], []byte(" ")); !bytes.HasPrefix(bytes.TrimSpace(name), []byte("|")) {
			return smiles
		}
	}
	if rest := cells[s.smiles:]; s.header.Separator == ' ' && len(rest) > 1 && bytes.HasPrefix(rest[1], []byte("|")) && bytes.Count(rest[1], []byte("|")) > 1 {
		return bytes.Join(rest[:2], []byte(" "))
	}
	return cells[s.smiles]
}

func namesSMILES(name string) bool {
	key := table.Key(name)
	return strings.Contains(key, "smiles") || slices.Contains([]string{"smi", "structure", "molecule"}, key)
}

// findSMILES goes by the columns' names, and then by what they hold.
func findSMILES(r *table.Reader, isSMILES func([]byte) bool) (int, error) {
	if exact := r.Find("smiles"); len(exact) == 1 {
		return exact[0], nil
	}
	rows := r.Peek(sampleRows)
	if err := r.Err(); err != nil {
		return 0, err
	}
	share := func(column int) float64 { return shareOfSMILES(rows, column, isSMILES) }
	found := r.Where(func(column int) bool { return namesSMILES(r.Columns[column]) && (len(rows) == 0 || share(column) > 0) })
	// A list has them first, even if few are valid.
	isList := len(r.Columns) == 1 || r.Separator == ' ' && (!r.HasHeader || spelledAsSMILES.MatchString(r.Columns[0]))
	if found == nil && isList && (share(0) > 0 || spelledAsSMILES.MatchString(r.Columns[0])) {
		found = []int{0}
	}
	if found == nil {
		found = r.Where(func(column int) bool { return share(column) >= 0.5 })
	}
	switch len(found) {
	case 0:
		advice := "For one large graph, give the folder that holds nodes.csv and edges.csv"
		if table.Extension(r.Name) == ".xlsx" {
			advice = "--sheet names another sheet"
		}
		return 0, fmt.Errorf("%s: no column holds SMILES; there is: %s. %s", r.Name, r.AllLabels(), advice)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%s: several columns hold SMILES; name one with --smiles: %s", r.Name, r.Labels(found))
}
