package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// ErrText is wrapped by the error for a cell that holds a word where a number belongs.
var ErrText = errors.New("is text, not a number")

// textError is worded only if it is shown. Most are not: they tell a column of text from one of numbers.
type textError string

func (e textError) Error() string { return fmt.Sprintf("%.40q %v", string(e), ErrText) }
func (e textError) Unwrap() error { return ErrText }

// Number is ParseNumber that also takes a decimal comma. A cell such as 1,234 or
// 1.234 is an error unless the table's first rows show that mark to be the decimal one.
func (r *Reader) Number(cell []byte) (float64, error) {
	x, length := Decimal(cell)
	if length == len(cell) && length > 0 && r.decimalMark == '.' {
		return x, nil
	}
	if bytes.HasPrefix(cell, []byte("−")) { // as typeset
		cell = bytes.Replace(cell, []byte("−"), []byte("-"), 1)
	}
	at := bytes.IndexAny(cell, ".,")
	if at < 0 {
		return ParseNumber(cell)
	}
	if cell[at] != r.decimalMark && len(cell)-at == len(".000") && likeThousands.Match(cell) {
		return 0, fmt.Errorf("%q may be a decimal or thousands; write numbers with no thousands separator, and with %q before the decimals", cell, r.decimalMark)
	}
	if cell[at] == ',' {
		pointed := append(make([]byte, 0, 32), cell...)
		pointed[at] = '.'
		if x, err := strconv.ParseFloat(string(pointed), 64); err == nil && fitsFloat32(x) {
			return x, nil
		}
	}
	return ParseNumber(cell)
}

var (
	likeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	likeDecimal   = regexp.MustCompile(`^[-+]?\d+[.,]\d+([eE][-+]?\d+)?$`)
)

// decimalMarkOf goes by the numbers that can be read in only one way, and failing that by the separator.
func decimalMarkOf(rows []Row, separator byte) byte {
	var points, commas bool
	for _, row := range rows {
		for _, cell := range row.Cells {
			if !points && bytes.ContainsAny(cell, ".,") && likeDecimal.Match(cell) && !likeThousands.Match(cell) {
				points, commas = points || bytes.ContainsRune(cell, '.'), commas || bytes.ContainsRune(cell, ',')
			}
		}
	}
	if !points && (commas && separator != 0 || separator == ';') {
		return ','
	}
	return '.'
}

// ParseNumber returns a number that fits a float32, or NaN for a missing value.
func ParseNumber(cell []byte) (float64, error) {
	if IsMissing(cell) {
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(string(cell), 64)
	first, _ := utf8.DecodeRune(cell)
	switch {
	case !fitsFloat32(x):
		return 0, fmt.Errorf("%.40q is infinite or too large for a 32-bit float", string(cell))
	case err == nil && !bytes.ContainsAny(cell, "_xX"): // Go's own spellings: 1_000 and 0x1p3
		return x, nil
	case unicode.IsLetter(first) || first == '_':
		return 0, textError(cell[:min(len(cell), 40*utf8.UTFMax)])
	case bytes.ContainsAny(cell, `,"`):
		return 0, fmt.Errorf("%.40q is not a number; write decimals with a point and no thousands separator", string(cell))
	}
	return 0, fmt.Errorf("%.40q is not a number", string(cell))
}

func fitsFloat32(x float64) bool { return !math.IsInf(float64(float32(x)), 0) }

// IsMissing reports whether a cell is empty, or says nan, NA, N/A or #N/A in any letter case.
func IsMissing(cell []byte) bool {
	return len(cell) == 0 || (cell[0]|0x20 == 'n' || cell[0] == '#') &&
		slices.ContainsFunc([]string{"nan", "na", "n/a", "#n/a"}, func(word string) bool { return bytes.EqualFold(cell, []byte(word)) })
}

// Decimal reads the number at the start of text if it is as plain as -12.5, which
// nearly all are. It returns how many bytes it read: none if ParseNumber is needed.
func Decimal(text []byte) (x float64, length int) {
	i, digits := 0, int64(0)
	if len(text) > 0 && text[0] == '-' {
		i++
	}
	start := i
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		digits = digits*10 + int64(text[i]-'0')
	}
	whole, decimals := i-start, 0
	if i < len(text) && text[i] == '.' {
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			digits = digits*10 + int64(text[i]-'0')
			decimals++
		}
	}
	if whole == 0 || whole+decimals >= len(powersOfTen) {
		return 0, 0
	}
	// Both numbers are exact in a float64, so their quotient is rounded correctly.
	if x = float64(digits); decimals > 0 {
		x /= powersOfTen[decimals]
	}
	if start > 0 {
		x = -x
	}
	return x, i
}

// shortDecimals is Decimal for cells of up to eight bytes, and gives NaN for any other. Cell i lies
// from starts[i*stride] to a byte before the next start. It is read as one word, so no branch hangs on its sign or length.
func shortDecimals(dst []float64, text []byte, starts []uint32, stride int) {
	for i := range dst {
		start, length := int(starts[0]), uint64(starts[1]-starts[0]-1)
		starts, dst[i] = starts[min(stride, len(starts)):], math.NaN()
		if length-1 >= 8 || start+8 > len(text) {
			continue
		}
		word, minus := binary.LittleEndian.Uint64(text[start:]), uint64(0)
		if byte(word) == '-' {
			minus = 1
		}
		// Each digit becomes its value, the sign a zero, and the last byte the highest.
		word = (word ^ eachByte*'0' ^ minus*('-'^'0')) << ((64 - 8*length) & 63)
		whole, decimals := length-minus, uint64(0)
		if others := below(word, 10) ^ highBits; others != 0 {
			point := others >> 7
			if others&(others-1) != 0 || word&(point*0xff) != point*('.'^'0') {
				continue
			}
			word, decimals = word&-(point<<8)|word&(point-1)<<8, uint64(bits.LeadingZeros64(others)/8)
			whole -= decimals + 1
		}
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		if whole > 0 {
			dst[i] = float64(uint32(word*10000+word>>32)) / signedPowers[(decimals+8*minus)%16]
		}
	}
}

var signedPowers = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, -1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}
