//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/model"
)

// peerRun is PyG in one mode, which waits before and after it is timed.
type peerRun struct {
	batch     int
	precision model.Precision
	compiled  bool
	measured
	processMB float64

	cmd      *exec.Cmd
	input    io.WriteCloser
	lines    *bufio.Scanner
	messages bytes.Buffer
}

func (p *peerRun) mode() string {
	if p.compiled {
		return fmt.Sprint("compiled ", p.precision)
	}
	return fmt.Sprint("eager ", p.precision)
}

func (p *peerRun) start(r *rivals, batches int, dir scratch) (err error) {
	args := slices.Concat([]string{dir.path("paused_peer.py"), r.Peer, "train", r.Data, "--device", "cuda", "--batches", strconv.Itoa(batches)}, r.shape(p.batch))
	// Each compiles for its own sizes, and so has a cache of its own.
	env := append(os.Environ(), "TORCHINDUCTOR_CACHE_DIR="+dir.path(fmt.Sprint(p.precision, "-", p.batch)), "TORCHINDUCTOR_COMPILE_THREADS=4")
	switch p.precision {
	case model.TF32:
		env = append(env, "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1")
	case model.BF16:
		args = append(args, "--bf16")
	}
	if p.compiled {
		args = append(args, "--compile")
	}
	p.cmd = exec.Command(r.Python, args...)
	p.cmd.Env, p.cmd.Stderr = env, &p.messages
	if p.input, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	printed, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.lines = bufio.NewScanner(printed)
	return p.cmd.Start()
}

// untilPaused reads what the peer prints, which may be its result.
func (p *peerRun) untilPaused() error {
	for p.lines.Scan() {
		if p.lines.Text() == "paused" {
			return nil
		} else if strings.HasPrefix(p.lines.Text(), "{") {
			if err := json.Unmarshal(p.lines.Bytes(), &p.measured); err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("PyG, %s, batches of %d: %w\n%s", p.mode(), p.batch, p.cmd.Wait(), &p.messages)
}

// finish times a paused peer. Its process's memory is what the card gets back when it ends.
func (p *peerRun) finish() error {
	if _, err := fmt.Fprintln(p.input); err != nil {
		return err
	}
	if err := p.untilPaused(); err != nil {
		return err
	}
	before, err := cardMB()
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(p.input); err != nil {
		return err
	}
	if err := p.cmd.Wait(); err != nil {
		return err
	}
	after, err := cardMB()
	p.processMB = before - after
	return err
}

func askCard(what string) (string, error) {
	return outputLine("nvidia-smi", "--id=0", "--format=csv,noheader,nounits", "--query-gpu="+what)
}

// cardMB returns the memory that all processes hold on the card.
func cardMB() (float64, error) {
	text, err := askCard("memory.used")
	if err != nil {
		return 0, err
	}
	mebibytes, err := strconv.ParseFloat(text, 64)
	return mebibytes * (1 << 20) / 1e6, err
}
