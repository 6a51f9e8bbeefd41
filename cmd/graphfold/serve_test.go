package main

import (
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// The server is this test's own binary, so under -race it fails for a race too.
func TestAShortSoak(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGHUP")
	}
	dir := t.TempDir()
	if out, err := exec.Command("graphfold", "train", example, "--preset", "ogb", "--layers", "2", "--width", "128", "--epochs", "1", "-o", dir+"/m").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	smiles := []string{"C1CC"}
	for n := range 2 * loadtest.LargeItems {
		smiles = append(smiles, moltest.Chain(n*n*n*n))
	}
	molecules := nodetest.Must(loadtest.Molecules(dir, nodetest.Must(model.Load(dir+"/m")), smiles))

	data := nodetest.Communities(1, 1500, 8, false)
	g := nodetest.Must(nodes.Untrained(data, nodetest.Settings("gcn")))
	c := nodetest.Must(compress.New(g.Model, data, "", model.RunOptions{}))
	defer c.Close()
	bundle := nodetest.Must(c.Compress(t.Context(), compress.Options{Ratio: 0.3, TrainOnly: true})).Bundle
	fresh := nodetest.Must(loadtest.Nodes(dir, bundle, g, 300))

	args := append([]string{"serve", molecules.Path, fresh.Path, "--listen", "127.0.0.1:0", "--threads", "2"}, loadtest.SoakFlags...)
	soak := loadtest.Soak{
		Server: nodetest.Must(loadtest.Start(exec.Command("graphfold", args...))), Subjects: []*loadtest.Subject{molecules, fresh},
		Duration: 3 * time.Second, Pause: 5 * time.Millisecond, Period: 400 * time.Millisecond,
	}
	tally, err := soak.Run()
	if t.Logf("%+v", tally); err != nil {
		t.Error(err)
	}
}
