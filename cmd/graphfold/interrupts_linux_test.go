package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/graphfold/graphfold/internal/nodetest"
)

const oldModel = "../../testdata/v3/molecules.safetensors"

// interrupt fails, or else hangs, unless Ctrl-C ends a command once it is ready.
func interrupt(t *testing.T, cmd *exec.Cmd, ready func()) {
	t.Helper()
	log := new(strings.Builder)
	if cmd.Stderr = log; cmd.Start() != nil {
		t.Fatal("graphfold did not start")
	}
	ready()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || log.String() != "graphfold: interrupted\n" {
		t.Errorf("%v: %v\n%s", cmd.Args, cmd.ProcessState, log)
	}
}

func TestCtrlCEndsAReadOfASilentPipe(t *testing.T) {
	for _, line := range []string{"predict " + oldModel + " PIPE -o OUT", "train PIPE -o OUT", "featurize PIPE -o OUT"} {
		t.Run(strings.Fields(line)[0], func(t *testing.T) {
			t.Parallel()
			pipe, folder := filepath.Join(t.TempDir(), "pipe"), t.TempDir()
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			args := strings.Fields(line)
			args[len(args)-3], args[len(args)-1] = pipe, filepath.Join(folder, "out")
			interrupt(t, exec.CommandContext(t.Context(), "graphfold", args...), func() {
				silent := nodetest.Must(os.OpenFile(pipe, os.O_WRONLY, 0)) // which waits for the reader
				t.Cleanup(func() { _ = silent.Close() })
			})
			if left, _ := os.ReadDir(folder); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestCtrlCEndsAWriteToAFullPipe(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "graphfold", "predict", oldModel, "../../examples/logp.csv")
	output := nodetest.Must(cmd.StdoutPipe())
	interrupt(t, cmd, func() { nodetest.Must(io.ReadFull(output, make([]byte, 1))) })
}
