//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"
)

type scaleCommand struct {
	ourProgram
	Steps time.Duration `help:"Interrupt a training this long after its first step begins."`
	Args  []string      `arg:"" passthrough:"" help:"The command and its arguments, such as: train DATA -o MODEL."`
}

// Run passes the command's notes on, each after the time at which it came.
func (c *scaleCommand) Run(dir scratch) error {
	if err := c.prepare(dir); err != nil {
		return err
	}
	cmd := newProcess(append([]string{c.Program}, c.Args...)...)
	cmd.Stdout = os.Stdout
	notes, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	firstStep, interrupted := "", false
	for lines := bufio.NewScanner(notes); lines.Scan(); {
		seconds := time.Since(start).Seconds()
		fmt.Fprintf(os.Stderr, "%7.2f s  %s\n", seconds, lines.Text())
		if strings.HasPrefix(lines.Text(), "model: ") { // train's last note before it begins
			if firstStep = fmt.Sprintf(", first step at %.2f s", seconds); c.Steps > 0 {
				time.AfterFunc(c.Steps, func() { _ = cmd.Process.Signal(os.Interrupt) })
			}
		}
		interrupted = interrupted || c.Steps > 0 && strings.Contains(lines.Text(), "interrupted")
	}
	if err := cmd.Wait(); err != nil && !interrupted {
		return err
	}
	state := cmd.ProcessState
	fmt.Fprintf(os.Stderr, "wall %.2f s, CPU %.2f s, peak RSS %.0f MB%s\n", time.Since(start).Seconds(),
		(state.UserTime() + state.SystemTime()).Seconds(), peakMB(state), firstStep)
	return nil
}
