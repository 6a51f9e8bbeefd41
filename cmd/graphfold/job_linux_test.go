package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/internal/testenv"
)

// launcher starts graphfold on some ranks, in a folder of its own. One is started without mpirun.
type launcher struct {
	*testing.T
	mpirun testenv.Launcher
	dir    string
}

func eachLauncher(t *testing.T, test func(launcher)) {
	for _, mpirun := range testenv.Launchers(t) {
		t.Run(filepath.Base(string(mpirun)), func(t *testing.T) { test(launcher{t, mpirun, t.TempDir()}) })
	}
}

func (l launcher) command(ranks int, line string) *exec.Cmd {
	examples, _ := filepath.Abs(filepath.Dir(example))
	args := strings.Fields("graphfold " + line)
	for i := range args {
		args[i] = strings.Replace(args[i], "EXAMPLES", examples, 1)
	}
	c := exec.Command(args[0], args[1:]...)
	if ranks > 1 {
		c = l.mpirun.Command(l, ranks, args...)
	}
	c.Dir = l.dir
	return c
}

func (l launcher) run(ranks int, line string) (stdout, stderr string) {
	l.Helper()
	c, log := l.command(ranks, line), new(strings.Builder)
	c.Stderr = log
	out, err := c.Output()
	if err != nil {
		l.Fatalf("%s on %d ranks: %v\n%s", line, ranks, err, log)
	}
	return string(out), log.String()
}

func TestMPIRanksTrainAsOne(t *testing.T) {
	eachLauncher(t, func(l launcher) {
		var scores [2]struct{ Valid, Test float64 }
		for i := range scores {
			out, log := l.run(i+1, "train EXAMPLES/logp.csv --width 16 --dropout 0 --batch 1000 --epochs 2 --cv 2 --json -o model")
			if err := json.Unmarshal([]byte(out), &scores[i]); err != nil || strings.Count(log, "\nepoch 1/2") != 1 {
				l.Errorf("%v: %d ranks printed\n%s%s", err, i+1, out, log)
			}
		}
		if left, _ := os.ReadDir(l.dir); len(left) != 1 || !(math.Abs(scores[0].Valid-scores[1].Valid)+math.Abs(scores[0].Test-scores[1].Test) < 1e-3) {
			l.Errorf("one rank and two scored %v, and left %v", scores, left)
		}
	})
}

func firstLines(t *testing.T, path string, count int) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Join(bytes.SplitAfter(text, []byte("\n"))[:count], nil)
}

func TestMPIRanksAnswerAsOne(t *testing.T) {
	eachLauncher(t, func(l launcher) {
		l.run(1, "train EXAMPLES/logp.csv --width 8 --epochs 1 -o logp")
		l.run(1, "train EXAMPLES/nci --width 8 --epochs 1 -o nci")
		l.run(2, "train EXAMPLES/accounts --width 8 --epochs 3 -o accounts")
		library := firstLines(l.T, "../../examples/library.smi", 999)
		if err := os.WriteFile(filepath.Join(l.dir, "long.smi"), bytes.Repeat(append(library, "C1CC broken\n"...), 9), 0o600); err != nil {
			l.Fatal(err)
		}
		for _, line := range []string{
			"predict logp long.smi --novelty", "predict logp long.smi --top 5 --shard 1/2", "predict nci EXAMPLES/nci", "eval nci EXAMPLES/nci",
			"predict accounts EXAMPLES/accounts --probabilities", "compress accounts EXAMPLES/accounts --method vng --ratio 0.1 -o bundle",
		} {
			want, wantLog := l.run(1, line)
			if got, log := l.run(3, line); !sameToRounding(got, want) || log != wantLog {
				l.Errorf("%s: three ranks gave %d bytes and %q, and one %d and %q", line, len(got), log, len(want), wantLog)
			}
		}
		for line, want := range map[string]string{"predict logp -": "a stream cannot be split", "inspect logp": "cannot be shared among 2 ranks", "predict logp absent.smi": "absent.smi"} {
			if out, err := l.command(2, line).CombinedOutput(); err == nil || bytes.Count(out, []byte(want)) != 1 {
				l.Errorf("%s: %v\n%s", line, err, out)
			}
		}
	})
}

func TestAKilledRankEndsTheJobAndItResumesOnOtherRanks(t *testing.T) {
	eachLauncher(t, func(l launcher) {
		path := filepath.Join(l.dir, "model")
		train := "train EXAMPLES/nci --layers 2 --width 8 --batch 1000 --patience 0 -o " + path
		job := l.command(2, train+" --epochs 1000000")
		if err := job.Start(); err != nil {
			l.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- job.Wait() }()
		for c, _ := graphfold.Resumable(path); c == nil; c, _ = graphfold.Resumable(path) {
			select {
			case err := <-ended:
				l.Fatalf("the job ended by itself: %v", err)
			case <-time.After(20 * time.Millisecond):
			}
		}
		ranks := processesWith(path)
		if len(ranks) != 2 || syscall.Kill(ranks[1], syscall.SIGKILL) != nil {
			l.Fatalf("cannot kill one of %v", ranks)
		}
		if err := <-ended; !errors.As(err, new(*exec.ExitError)) {
			l.Errorf("mpirun ended with %v", err)
		}
		for len(processesWith(path)) > 0 { // one that lived on would hold the test to its time limit
			time.Sleep(20 * time.Millisecond)
		}
		c, err := graphfold.Resumable(path)
		if err != nil {
			l.Fatal(err)
		}
		done := len(c.Training.History)
		_, log := l.run(3, fmt.Sprint(train, " --resume --epochs ", done+1))
		if m, err := graphfold.Load(path); err != nil || len(m.Training.History) != done+1 || strings.Count(log, "\nepoch ") != 1 {
			l.Errorf("after %d epochs: %v\n%s", done, err, log)
		}
	})
}

// processesWith finds the graphfolds that have an argument.
func processesWith(argument string) (ids []int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		line, _ := os.ReadFile(path)
		if program, rest, _ := strings.Cut(string(line), "\x00"); filepath.Base(program) == "graphfold" && strings.Contains(rest, argument) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			ids = append(ids, id)
		}
	}
	return ids
}
