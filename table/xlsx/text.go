package xlsx

import (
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

// shortened undoes Excel's way of storing 1.1 as 1.1000000000000001.
func shortened(number string) string {
	const digits = 17
	if len(number) > digits && strings.Contains(number, ".") {
		if x, err := strconv.ParseFloat(number, 64); err == nil && strconv.FormatFloat(x, 'G', digits, 64) == number {
			return strconv.FormatFloat(x, 'G', -1, 64)
		}
	}
	return number
}
