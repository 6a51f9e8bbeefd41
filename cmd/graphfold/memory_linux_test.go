package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfold/graphfold"
)

func TestARunStaysUnderTheMemoryThatItAskedForWithTheSameWeights(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector takes memory of its own")
	}
	path := filepath.Join(t.TempDir(), "m")
	train := func(extra ...string) (printed string, peakMB int, weights any) {
		cmd := exec.Command("graphfold", append(strings.Fields("train "+example+" --layers 8 --batch 2000 --fold off --epochs 1 -o"), append([]string{path}, extra...)...)...)
		output, err := cmd.StdoutPipe()
		if cmd.Stderr = cmd.Stdout; err != nil || cmd.Start() != nil {
			t.Fatal("graphfold did not start")
		}
		// The peak that wait reports includes this process's own, so it is read while the child lives.
		for piece := make([]byte, 4096); ; {
			n, err := output.Read(piece)
			printed += string(piece[:n])
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			peakMB = max(peakMB, number(`VmHWM:\s+(\d+)`, string(status))*1024/1e6)
			if err != nil {
				break
			}
		}
		if cmd.Wait() != nil {
			return printed, peakMB, nil
		}
		m, err := graphfold.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		return printed, peakMB, m.Weights
	}
	t.Setenv("MOCK_CONTAINER", "4000000000") // which leaves a run alone
	refusal, _, _ := train("--memory", "10MB")
	needed := number(`this run needs --memory (\d+)MB, and has 10MB`, refusal)
	printed, peak, got := train("--memory", fmt.Sprint(needed, "MB"))
	_, free, want := train()
	if got == nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("the weights differ:\n%s%s", refusal, printed)
	}
	if peak > needed || peak < needed/2 || free < 3*needed/2 {
		t.Errorf("it asked for %d MB and took %d, against %d with no limit", needed, peak, free)
	}

	t.Setenv("MOCK_CONTAINER", "50000000")
	if refusal, _, _ := train(); !strings.Contains(refusal, "its container allows 50MB") {
		t.Errorf("in too small a container it said:\n%s", refusal)
	}
	t.Setenv("MOCK_CONTAINER", fmt.Sprint(needed*1e6))
	if printed, peak, got := train(); peak > needed || !reflect.DeepEqual(got, want) {
		t.Errorf("in a container of %d MB it took %d, or the weights differ:\n%s", needed, peak, printed)
	}
}

func number(pattern, text string) (n int) {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}
