package xlsx

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
)

// richText joins the runs of a string, such as H, a subscript 2 and O, and leaves out its phonetic guide.
func (e elements) richText() (string, error) {
	var text []byte
	plain := func(child xml.StartElement) (err error) {
		if child.Name.Local != "t" {
			return e.Skip()
		}
		text, err = e.appendContent(text)
		return err
	}
	err := e.children(func(child xml.StartElement) error {
		if child.Name.Local == "r" {
			return e.children(plain)
		}
		return plain(child)
	})
	return unescaped(string(text)), err
}

var escape = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

// unescaped restores what XML cannot hold, such as a carriage return from _x000D_.
func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(written string) string {
		code, _ := strconv.ParseUint(written[2:6], 16, 16) // the pattern allows nothing else
		return string(rune(code))
	})
}

// appendShortened undoes Excel's way of storing 1.1 as 1.1000000000000001.
func appendShortened(text, number []byte) []byte {
	const digits = 17
	if len(number) > digits && bytes.ContainsRune(number, '.') {
		x, err := strconv.ParseFloat(string(number), 64)
		if err == nil && bytes.Equal(strconv.AppendFloat(make([]byte, 0, 32), x, 'G', digits, 64), number) {
			return strconv.AppendFloat(text, x, 'G', -1, 64)
		}
	}
	return append(text, number...)
}
