package main

import (
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/internal/nodetest"
)

// pages begins with the README, whose files the others use.
func pages() []string {
	return append([]string{"../../README.md"}, nodetest.Must(filepath.Glob("../../docs/*.md"))...)
}

func textOf(page string) string { return string(nodetest.Must(os.ReadFile(page))) }

var (
	commandLine = regexp.MustCompile(`(?m)^ *(?:\$ |mpirun -n \d+ |\./)?graphfold ((?:` + commandNames() + `) .*)$`)
	curlLine    = regexp.MustCompile(`(?m)^ *curl localhost:8000(\S+) -d '([^']*)'`)

	// Small data stands in for the benchmarks and for what is in capitals, and the CPU for a GPU.
	standIns = strings.NewReplacer(
		"hiv.zip", "tiny", "pcba.zip", "tiny", "ppa.zip", "tiny", "library.zip", "tiny", "DIR/ogbg_molhiv", "tiny", "ogbg_molhiv", "tiny",
		"code2.zip", "code", "arxiv-tape", "examples/accounts", "library.smi.gz", "examples/library.smi", "assay.csv", "examples/logp.csv",
		"DATA", "tiny", "MODEL", "model", "FILE...", "model", "FILE", "model", "--seed N", "--seed 1", "$SLURM_ARRAY_TASK_ID", "7", "[", "", "]", "",
		"cuda:1", "cpu", "cuda", "cpu",
	)
)

func commandNames() string {
	var names []string
	for _, command := range kong.Must(new(commands)).Model.Children {
		names = append(names, command.Name)
	}
	return strings.Join(names, "|")
}

func TestTheManualsCommandsRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot ask a server to stop")
	}
	dir := t.TempDir()
	for name, from := range map[string]string{"examples": "../../examples", "tiny": "testdata/tiny"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	if err := txtar.Write(nodetest.Must(txtar.ParseFile("testdata/script/trees.txt")), dir); err != nil {
		t.Fatal(err)
	}
	found := 0
	for _, page := range pages() {
		if filepath.Base(page) == "pyg.md" { // TestTheSnippetsForPyGRun has it
			continue
		}
		for _, line := range commandLine.FindAllStringSubmatch(textOf(page), -1) {
			args := strings.Fields(standIns.Replace(line[1]))
			if args[0] == "train" {
				_ = os.Remove(filepath.Join(dir, args[slices.Index(args, "-o")+1])) // or --resume would find another line's run
				args = append(args, "--epochs", "1")
			}
			command := exec.CommandContext(t.Context(), "graphfold", args...)
			command.Dir = dir
			switch {
			case slices.Contains(args, "--tls-cert"): // it would listen on every address
				if _, err := kong.Must(new(commands)).Parse(args); err != nil {
					t.Errorf("%s: %s: %v", page, line[0], err)
				}
			case args[0] == "serve":
				askAsThePageDoes(t, command, page)
			default:
				if out, err := command.CombinedOutput(); err != nil {
					t.Errorf("%s: %s: %v\n%s", page, line[0], err, out)
				}
			}
			found++
		}
	}
	if found < 30 {
		t.Errorf("only %d commands were found", found)
	}
}

func askAsThePageDoes(t *testing.T, serve *exec.Cmd, page string) {
	serve.Args = append(serve.Args, "--listen", "127.0.0.1:0")
	server, err := loadtest.Start(serve)
	if err != nil {
		t.Fatalf("%s: %v", page, err)
	}
	for _, curl := range curlLine.FindAllStringSubmatch(textOf(page), -1) {
		response, err := http.Post("http://"+server.Address+curl[1], "application/x-www-form-urlencoded", strings.NewReader(curl[2]))
		if err != nil {
			t.Fatal(err)
		}
		if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
			t.Errorf("%s: %s: %s: %s", page, curl[0], response.Status, body)
		}
		response.Body.Close()
	}
	if err := errors.Join(server.Stop(), server.Finish()); err != nil {
		t.Error(err)
	}
}

func TestTheManualsFlagsExist(t *testing.T) {
	ours := map[string]bool{}
	_ = kong.Visit(kong.Must(new(commands)).Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			ours["--"+flag.Name], ours["--no-"+flag.Name] = true, flag.Tag.Negatable != ""
		}
		return next(nil)
	})
	for _, page := range pages() {
		text := textOf(page)
		for _, flag := range regexp.MustCompile("`(--[a-z0-9-]+)").FindAllStringSubmatch(text, -1) {
			if !ours[flag[1]] && !slices.Contains(othersFlags, flag[1]) {
				t.Errorf("%s: there is no flag %s", page, flag[1])
			}
		}
	}
}

// othersFlags are those that the manual names of bench and of other programs.
var othersFlags = strings.Fields("--steps --scale --chemprop --rounds --folds --avx2 --race --parts --mpi --bind-to --gpus-per-task")

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading, dropped := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\pL\pN _-]`)
	for _, page := range pages() {
		for _, found := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(textOf(page), ""), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if found[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(textOf(target), -1), func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == found[2]
			}) {
				t.Errorf("%s: %s has no heading %s", page, target, found[2])
			}
		}
	}
}
