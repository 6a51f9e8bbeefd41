package xlsx

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A date is stored as a count of days, which only the cell's style tells from any other number. The library's
// stream of rows hides the styles, so a second stream shows each cell in its style, and dates are styled as this mark.
const dateMark = "date"

var (
	literalsInFormat = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	showsDay         = regexp.MustCompile(`(?i)[yd]|mmm`)
)

// isDate knows the built-in formats of ECMA-376, 18.8.30, with those for East Asia.
func isDate(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		return showsDay.MatchString(literalsInFormat.ReplaceAllString(*style.CustomNumFmt, ""))
	}
	id := style.NumFmt
	return id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 54 || id == 57 || id == 58
}

// markDates leaves the book with no number format but dateMark, and reports whether any style has that.
func markDates(book *excelize.File) (found bool, err error) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return false, nil
	}
	marked, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(strconv.Quote(dateMark))})
	if err != nil {
		return false, err
	}
	styles := book.Styles.CellXfs.Xf
	mark := styles[marked].NumFmtID
	for i := range styles {
		style, err := book.GetStyle(i)
		if err != nil {
			return false, err
		}
		if styles[i].NumFmtID = nil; isDate(style) {
			styles[i].NumFmtID, found = mark, true
		}
	}
	return found, nil
}

// dateText writes a count of days as a CSV file would hold it.
func dateText(stored string, from1904 bool) string {
	days, notNumber := strconv.ParseFloat(stored, 64)
	date, err := excelize.ExcelDateToTime(days, from1904)
	if notNumber != nil || err != nil {
		return stored
	}
	return strings.TrimSuffix(date.Round(time.Second).Format(time.DateTime), " 00:00:00")
}
