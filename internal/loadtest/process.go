package loadtest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Process is a server that prints its URL when it is ready, and logs to its standard error.
type Process struct {
	*exec.Cmd
	Address  string
	reloaded chan struct{}
	logged   chan string
}

// Start returns once the server is listening.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, reloaded: make(chan struct{}, 1), logged: make(chan string, 1)}
	out, outErr := cmd.StdoutPipe()
	logs, logErr := cmd.StderrPipe()
	if err := errors.Join(outErr, logErr, cmd.Start()); err != nil {
		return nil, err
	}
	go p.follow(logs)
	url, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s did not start", cmd.Path), p.Finish())
	}
	p.Address = strings.TrimSpace(strings.TrimPrefix(url, "http://"))
	return p, nil
}

// follow keeps the lines that are not records of the log, such as a panic or a report of a race.
func (p *Process) follow(logs io.Reader) {
	var kept strings.Builder
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		if !strings.HasPrefix(lines.Text(), "{") {
			kept.WriteString(lines.Text() + "\n")
		} else if strings.Contains(lines.Text(), `"msg":"reloaded"`) {
			p.reloaded <- struct{}{}
		}
	}
	p.logged <- kept.String()
}

// Reload sends SIGHUP, and waits until the server has acted on it.
func (p *Process) Reload() error {
	if err := p.Process.Signal(syscall.SIGHUP); err != nil {
		return err
	}
	select {
	case <-p.reloaded:
		return nil
	case <-time.After(patience):
		return errors.New("the server did not reload")
	}
}

// Stop sends SIGTERM.
func (p *Process) Stop() error { return p.Process.Signal(syscall.SIGTERM) }

// Finish waits for the server to exit, and fails unless its status is 0. One that found a race exits with 66.
func (p *Process) Finish() error {
	logged := <-p.logged
	if err := p.Wait(); err != nil {
		return fmt.Errorf("%w\n%s", err, logged)
	}
	return nil
}
