package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"
)

// jsonFlag is shared by all commands.
type jsonFlag struct {
	JSON bool `help:"Print one JSON object in place of the summary."`
}

// print writes a command's result to standard output, in one form or the other.
func (f jsonFlag) print(object any, lines summary) error {
	if f.JSON {
		return json.NewEncoder(os.Stdout).Encode(object)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		if _, err := fmt.Fprintf(table, "%s\t%s\n", printable(line[0]), printable(line[1])); err != nil {
			return err
		}
	}
	return table.Flush()
}

// summary is a list of labelled lines.
type summary [][2]string

func (s *summary) add(label, format string, args ...any) {
	*s = append(*s, [2]string{label, fmt.Sprintf(format, args...)})
}

// printable keeps text from users' files from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// listed names the first few of many.
func listed(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

func byteSize(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
