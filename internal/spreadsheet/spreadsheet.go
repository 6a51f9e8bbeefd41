// Package spreadsheet keeps users' text from being run when a CSV file is opened.
package spreadsheet

import (
	"regexp"
	"strings"
)

var signedNumber = regexp.MustCompile(`^[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?$`)

// AsText puts a quote before a cell that would be taken for a formula.
func AsText(cell string) string {
	if cell == "" || !strings.ContainsRune("=+-@\t\r", rune(cell[0])) || signedNumber.MatchString(cell) {
		return cell
	}
	return "'" + cell
}
