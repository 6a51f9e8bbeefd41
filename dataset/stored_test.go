package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/testenv"
)

func TestTheCacheGivesWhatTheFilesHold(t *testing.T) {
	mapped := smallOGB.with(tree{"mapping/mol.csv": "y,name\n1,a\n0,\n0,\"c,d\"\n1,e\n"})
	for name, files := range map[string]tree{"ogb": smallOGB, "mapping": mapped.gzipped(t), "trees": smallTrees, "tu": smallTU, "zip": {"d.zip": mapped.zipped(t)}} {
		t.Run(name, func(t *testing.T) {
			path := files.save(t)
			if name == "zip" {
				path = filepath.Join(path, "d.zip")
			}
			read := func() (all []*Dataset) {
				for _, opts := range []Options{{}, {Directed: true}, {NoSplit: true, NoColumns: true}} {
					d, err := Read(t.Context(), path, opts)
					check(t, err)
					all = append(all, d)
				}
				return all
			}
			want := read()
			entries := testenv.CacheAll(t)
			equal(t, "first", read(), want)
			equal(t, "second", read(), want)
			equal(t, "entries", entries(), 2)
		})
	}
}

func TestTheCacheFollowsEachFile(t *testing.T) {
	testenv.CacheAll(t)
	files := smallOGB.with(tree{"mapping/mol.csv": "name\na\nb\nc\nd\n"})
	path := files.save(t)
	for name, content := range (tree{"raw/graph-label.csv": "0\n1\n0\n1\n", "mapping/mol.csv": "name\nb\nb\nc\nd\n", "split/scaffold/train.csv": "0\n3\n", "raw/edge-feat.csv": absent}) {
		mustReadPath(t, path)
		if files = files.with(tree{name: content}); content == absent {
			check(t, os.Remove(filepath.Join(path, name)))
		} else {
			check(t, os.WriteFile(filepath.Join(path, name), []byte(content), 0o600))
		}
		equal(t, name, contents(mustReadPath(t, path)), contents(files.mustRead(t, Options{})))
	}
}

func TestRowsBeyondAFullInternerKeepTheirValues(t *testing.T) {
	const edges, room = 400_000, 50 // the floats fill more than a buffer of the cache
	defer func(bytes int) { mostInternedBytes = bytes }(mostInternedBytes)
	for name, repeats := range map[string]bool{"repeats": true, "distinct": false} {
		t.Run(name, func(t *testing.T) {
			rng, rows := rand.New(rand.NewPCG(1, 1)), make([][3]float32, edges)
			var text strings.Builder
			ownKinds := 1
			for e := range rows {
				if rows[e] = [3]float32{float32(e), -float32(rng.IntN(2)), float32(min(e/10, 1)) / 2}; repeats && e%8 == 0 { // whole numbers come first
					rows[e] = rows[0]
				} else if e > 0 {
					ownKinds++
				}
				fmt.Fprintf(&text, "%v,%v,%v\n", rows[e][0], rows[e][1], rows[e][2])
			}
			path := tree{"raw/num-node-list.csv": "2", "raw/num-edge-list.csv": fmt.Sprint(edges), "raw/edge.csv": strings.Repeat("0,1\n", edges), "raw/edge-feat.csv": text.String()}.save(t)
			mostInternedBytes = room * (3*4 + 16)
			testenv.CacheAll(t)
			before := cache.Mapped()
			set := mustReadPath(t, path).Graphs
			equal(t, "kinds", set.EdgeFeatures.Kinds, ownKinds)
			for i, kind := range set.EdgeKind {
				if _, row := set.EdgeFeatures.Row(int(kind)); [3]float32(row) != rows[i%edges] {
					t.Fatalf("edge %d has %v, want %v", i, row, rows[i%edges])
				}
			}
			equal(t, "a zero kept its sign", slices.ContainsFunc(set.EdgeFeatures.Floats, func(x float32) bool { return x == 0 && 1/x < 0 }), false)
			equal(t, "the rows are mapped", cache.Mapped() > before+edges*3*4, true)
		})
	}
}
