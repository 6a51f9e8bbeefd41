package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/graphfold/graphfold/molecules"
)

// progress writes to standard error: notes, and a bar on a terminal or a line
// now and then elsewhere.
type progress struct {
	notes    io.Writer
	bars     *mpb.Progress // nil if not on a terminal
	bar      *mpb.Bar
	label    string
	items    string // what is counted
	lastLine time.Time
}

const lineInterval = 30 * time.Second

func newProgress() *progress {
	p := &progress{items: "graphs", notes: os.Stderr, lastLine: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bars = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
		p.notes = p.bars
	}
	return p
}

func (p *progress) note(format string, args ...any) {
	_, _ = fmt.Fprintln(p.notes, printable(fmt.Sprintf(format, args...)))
	p.lastLine = time.Now()
}

// noteReading says what a reader found, and lists the rows that it skipped.
func (p *progress) noteReading(notes []string, skipped []molecules.Skip) {
	for _, note := range notes {
		p.note("%s", note)
	}
	for _, skip := range skipped {
		p.note("skipped line %d: %s", skip.Line, skip.Reason)
	}
	if len(skipped) > 1 {
		p.note("skipped %d rows in all", len(skipped))
	}
}

// show moves the bar, starting a new one when the label changes. A total of 0 is not known.
func (p *progress) show(label string, done, total int) {
	if p.bars == nil {
		if due := time.Since(p.lastLine) > lineInterval; due && total == 0 {
			p.note("%s: %d %s", label, done, p.items)
		} else if due {
			p.note("%s: %d of %d %s", label, done, total, p.items)
		}
		return
	}
	if label != p.label {
		p.dropBar()
		var style mpb.BarFillerBuilder = mpb.BarStyle()
		counts := mpb.AppendDecorators(decor.CountersNoUnit("%d/%d "+p.items+"  "), decor.AverageETA(decor.ET_STYLE_GO))
		if total == 0 {
			style, counts = mpb.NopStyle(), mpb.AppendDecorators(decor.CurrentNoUnit(" %d "+p.items))
		}
		p.label, p.bar = label, p.bars.New(int64(total), style, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(label)), counts)
	}
	p.bar.SetCurrent(int64(done))
}

func (p *progress) dropBar() {
	if p.bar != nil {
		p.bar.Abort(true)
	}
}

// finish clears the bar. Later notes go straight to standard error.
func (p *progress) finish() {
	if p.bars != nil {
		p.dropBar()
		p.bars.Wait()
		p.bars, p.notes = nil, os.Stderr
	}
}
