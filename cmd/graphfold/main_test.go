package main

import (
	"bufio"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/native"
)

const example = "../../examples/nci"

func TestMain(m *testing.M) {
	if bytes, err := strconv.ParseUint(os.Getenv("MOCK_CONTAINER"), 10, 64); err == nil {
		containerLimit = memlimit.Limit(bytes)
	}
	testscript.Main(m, map[string]func(){"graphfold": main})
}

func condition(name string) (bool, error) {
	if library, ok := strings.CutPrefix(name, "installed:"); ok {
		return slices.ContainsFunc([]string{"/usr/lib*/", "/usr/lib/*/", "/usr/lib/wsl/lib/", "/usr/local/*/lib64/"}, func(folder string) bool {
			found, _ := filepath.Glob(folder + library + ".so*")
			return found != nil
		}), nil
	}
	_, unloaded := native.Load("")
	return map[string]bool{
		"data": os.Getenv("GRAPHFOLD_DATA") != "", "loader": !errors.Is(unloaded, native.ErrUnsupported),
		"gpu": os.Getenv(gputest.Variable) != "", "simulator": os.Getenv(gputest.Variable) == "simulated",
	}[name], nil
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			nci, err := filepath.Abs(example)
			if err != nil {
				return err
			}
			env.Setenv("NCI", nci)
			env.Setenv("EXAMPLES", filepath.Dir(nci))
			env.Setenv("LD_LIBRARY_PATH", os.Getenv("LD_LIBRARY_PATH"))
			env.Setenv("CUDA_CACHE_PATH", filepath.Join(env.WorkDir, ".cuda")) // there is no home to keep compiled kernels in
			env.Setenv("DATA", os.Getenv("GRAPHFOLD_DATA"))
			return os.CopyFS(filepath.Join(env.WorkDir, "tiny"), os.DirFS("testdata/tiny"))
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGS... runs graphfold and checks its exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("graphfold", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
			// remember NAME PATTERN sets a variable to the pattern's first group in the last standard output.
			"remember": func(ts *testscript.TestScript, _ bool, args []string) {
				match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
				if match == nil {
					ts.Fatalf("no match for %s", args[1])
				}
				ts.Setenv(args[0], match[1])
			},
			// cut FILE BYTES keeps the start of a file.
			"cut": func(ts *testscript.TestScript, _ bool, args []string) {
				size, err := strconv.ParseInt(args[1], 10, 64)
				ts.Check(err)
				ts.Check(os.Truncate(ts.MkAbs(args[0]), size))
			},
		},
	})
}

func TestAStoppedRunResumesToTheSameFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send Ctrl-C to one process")
	}
	dir := t.TempDir()
	command := func(name string, extra ...string) *exec.Cmd {
		args := strings.Fields("train " + example + " --preset ogb --layers 2 --width 8 --batch 256 --patience 0 -o")
		return exec.Command("graphfold", append(append(args, filepath.Join(dir, name)), extra...)...)
	}
	finish := func(name string, extra ...string) []byte {
		if out, err := command(name, extra...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		file, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	rng := rand.New(rand.NewPCG(1, 1))

	saved := func() int {
		c, err := graphfold.Resumable(filepath.Join(dir, "broken"))
		if err != nil {
			t.Fatal(err)
		} else if c == nil {
			return 0
		}
		return len(c.Training.History)
	}
	for i, signal := range []os.Signal{os.Kill, os.Interrupt, os.Kill, os.Kill} {
		before := saved()
		run := command("broken", "--resume", "--epochs", "10000") // far more than pass before a signal lands
		pipe, err := run.StderrPipe()
		if err != nil || run.Start() != nil {
			t.Fatal("graphfold did not start")
		}
		var log string
		for lines, sent := bufio.NewScanner(pipe), false; lines.Scan(); {
			log += lines.Text() + "\n"
			if strings.HasPrefix(lines.Text(), "epoch") {
				// The last two come while the run's first checkpoint is being written.
				if !sent && (i >= 2 || saved() > before) {
					time.Sleep(time.Duration(rng.IntN(2000)) * time.Microsecond)
					sent = run.Process.Signal(signal) == nil
				}
			}
		}
		if err := run.Wait(); err == nil || signal == os.Interrupt && !strings.Contains(log, "add --resume") {
			t.Fatalf("after %v: %v\n%s", signal, err, log)
		}
	}
	if out, err := command("broken").CombinedOutput(); err == nil || !bytes.Contains(out, []byte("unfinished run")) {
		t.Errorf("without --resume: %v\n%s", err, out)
	}
	epochs := strconv.Itoa(saved() + 3)
	if !bytes.Equal(finish("broken", "--resume", "--epochs", epochs, "--threads", "3"), finish("unbroken", "--epochs", epochs, "--threads", "1")) {
		t.Error("the resumed run wrote another file than the unbroken one")
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("left behind: %v", left)
	}
}
