//go:build linux

package main

import (
	"fmt"
	"os"
	"text/tabwriter"
)

type table struct{ *tabwriter.Writer }

func newTable() table { return table{tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)} }

// line leaves errors for Flush to report.
func (t table) line(format string, args ...any) { _, _ = fmt.Fprintf(t, format+"\n", args...) }
