package molecules

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/internal/testenv"
)

func TestTheCacheGivesWhatTheFileHolds(t *testing.T) {
	rows := "smiles,y,z,t,split / CCO,1.5,a,3,train / C(,1,b,4,train / c1ccccc1,<2,b,5,valid / OCC,,a,6,test / CN,3,a,7,"
	for name, rows := range map[string]string{"sound": rows, "stray word": rows + "tset"} {
		t.Run(name, func(t *testing.T) {
			path := moltest.File(t, "table.csv", strings.Split(rows, " / ")...)
			read := func() (all string) {
				for _, opts := range []Options{{Targets: []string{"y"}, Descriptors: []string{"t"}}, {Targets: []string{"z"}, Features: "ogb"}, {OptionalLabels: true}} {
					d, err := Read(t.Context(), path, opts)
					if err != nil {
						t.Fatal(err)
					}
					all += fmt.Sprintln(summary(d), d.Divide("", 1), d.Split, d.Divide(AtRandom, 1), d.Split, *d.Graphs, d.Labels, d.Featuriser.Name(),
						d.Descriptors, d.Lines, d.Skipped, d.Notes, d.molecule, d.compound, d.scaffold)
				}
				return all
			}
			want := read()
			entries := testenv.CacheAll(t)
			for range 2 {
				if got := read(); got != want || entries() != 3 {
					t.Errorf("%d entries give\n%swant\n%s", entries(), got, want)
				}
			}
			if _, err := Read(t.Context(), path, Options{Targets: []string{"y"}, Descriptors: []string{"t"}, Strict: true}); err == nil {
				t.Error("a strict reading took the entry of a lenient one")
			}
		})
	}
}

func TestASilentPipeDoesNotOutlastTheContext(t *testing.T) {
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer func(was *os.File) { os.Stdin = was }(os.Stdin)
	os.Stdin = in
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = out.WriteString(strings.Repeat("C", 1<<20)) // which returns once the reader is in the first row
		cancel()
	}()
	if _, err := Read(ctx, "-", Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
