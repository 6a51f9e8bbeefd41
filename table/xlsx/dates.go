package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A date is stored as a count of days, which only the cell's style tells from any other number.

var (
	literalsInFormat = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	showsDay         = regexp.MustCompile(`(?i)[yd]|mmm`)
)

// isBuiltInDate knows the formats of ECMA-376, 18.8.30, with those for East Asia.
func isBuiltInDate(id int) bool {
	return id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 54 || id == 57 || id == 58
}

// dateStyles reports for each style whether it shows a date.
func (p parts) dateStyles(part string) (showsDate []bool, err error) {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var listed struct {
		Formats []format `xml:"numFmts>numFmt"`
		Styles  []format `xml:"cellXfs>xf"`
	}
	err = p.decode(part, "styleSheet", &listed)
	own := map[int]bool{}
	for _, f := range listed.Formats {
		own[f.ID] = showsDay.MatchString(literalsInFormat.ReplaceAllString(f.Code, ""))
	}
	for _, style := range listed.Styles {
		isDate, defined := own[style.ID]
		showsDate = append(showsDate, isDate || !defined && isBuiltInDate(style.ID))
	}
	return showsDate, err
}

// dateText writes a count of days as a CSV file would hold it.
func dateText(stored string, from1904 bool) string {
	const year10000, secondsADay = 2958466, 24 * 60 * 60
	days, err := strconv.ParseFloat(stored, 64)
	if isDay := days >= 0 && days < year10000; err != nil || !isDay {
		return stored
	}
	start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		days++
	}
	date := time.Unix(start.Unix()+int64(math.Round(days*secondsADay)), 0).UTC()
	return strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00")
}
