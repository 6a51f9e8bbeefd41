package graphfold

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

// layout holds the tables of a generated dataset, by their paths less ".csv.gz".
type layout map[string][]byte

func (l layout) add(table string, cells ...any) {
	for i, cell := range cells {
		if i > 0 {
			l[table] = append(l[table], ',')
		}
		l[table] = fmt.Append(l[table], cell)
	}
	l[table] = append(l[table], '\n')
}

// addPath adds graph g as a path, and deals it to a part of the split by its turn.
func (l layout) addPath(g, turn, nodes int, split string) {
	l.add("raw/num-node-list", nodes)
	l.add("raw/num-edge-list", nodes-1)
	for v := 1; v < nodes; v++ {
		l.add("raw/edge", v-1, v)
	}
	l.add("split/"+split+"/"+[]string{"train", "train", "train", "valid", "test"}[turn%5], g)
}

// zipped writes the tables as OGB ships them: gzipped, under one folder, in a zip file.
func (l layout) zipped(t *testing.T, name string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for table, text := range l {
		member, err := archive.Create(name + "/" + table + ".csv.gz")
		check(t, err)
		w := gzip.NewWriter(member)
		_, err = w.Write(text)
		check(t, errors.Join(err, w.Close()))
	}
	path := filepath.Join(t.TempDir(), name+".zip")
	check(t, errors.Join(archive.Close(), os.WriteFile(path, packed.Bytes(), 0o600)))
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// learn trains a small form of a preset, which must pass a bar, and returns the model from its file.
func learn(t *testing.T, data, preset string, by metric.Name, bar float64) *Model {
	t.Helper()
	s, err := Preset(preset)
	check(t, err)
	s.Layers, s.Width, s.Batch, s.Epochs = 2, 32, 32, 30
	path := filepath.Join(t.TempDir(), "m")
	result, err := Train(t.Context(), data, path, s, TrainOptions{Threads: 1})
	check(t, err)
	m, err := Load(path)
	check(t, err)
	e, err := Evaluate(t.Context(), m, data, "", RunOptions{Threads: 1})
	check(t, err)
	last := m.Training.History[s.Epochs-1].Valid // the best epoch could hide a collapse
	if e.Metric != by || !(float64(last) >= bar) || !(math.Abs(float64(e.Score("test")-result.Test)) <= 1e-3) {
		t.Errorf("%s: %v on validation, want %s above %g; %v on test, and %v in training", e.Metric, last, by, bar, e.Score("test"), result.Test)
	}
	return m
}

func TestTheLayoutOfMolPCBA(t *testing.T) {
	const tasks = 128
	rng, l := rand.New(rand.NewPCG(1, 1)), layout{}
	var header []any
	for task := range tasks {
		header = append(header, fmt.Sprint("PCBA-", 1000+task))
	}
	l.add("mapping/mol", append(header, "smiles", "mol_id")...)
	for g := range 500 {
		atoms, element := 2+rng.IntN(5), rng.IntN(4)
		l.addPath(g, g, atoms, "scaffold")
		for v := range atoms {
			if l.add("raw/node-feat", 5+element, 0, 2, 5, rng.IntN(3), 0, 2, 0, 0); v > 0 {
				l.add("raw/edge-feat", rng.IntN(2), 0, 0)
			}
		}
		labels := make([]any, tasks)
		for task := range labels {
			switch {
			case g == 0 || rng.IntN(5) < 2:
				labels[task] = ""
			case element == task%4 && task > 0: // the first task has no positive
				labels[task] = "1.0"
			default:
				labels[task] = "0.0"
			}
		}
		l.add("raw/graph-label", labels...)
		l.add("mapping/mol", append(labels, "C", g)...)
	}
	// The preset alone must choose the metric, so the zip has another name than OGB's.
	m := learn(t, l.zipped(t, "assays"), "cos-molpcba", metric.AP, 0.95)
	if task := m.Task; task.Kind != model.MultiLabel || len(task.Targets) != tasks || task.Targets[tasks-1] != "PCBA-1127" {
		t.Errorf("the task is %+v", task)
	}
}

func TestTheLayoutOfPPA(t *testing.T) {
	const classes = 37
	rng, l := rand.New(rand.NewPCG(1, 1)), layout{}
	for g := range 25 * classes {
		proteins, class := 8+rng.IntN(4), g%classes
		l.addPath(g, g/classes, proteins, "species")
		l.add("raw/graph-label", class)
		for range proteins - 1 {
			var confidences []any // only these tell the class, by its bits
			for bit := range 7 {
				confidences = append(confidences, float64(700*(class>>bit&1)+rng.IntN(300))/1000)
			}
			l.add("raw/edge-feat", confidences...)
		}
	}
	m := learn(t, l.zipped(t, "ogbg_ppi_medium"), "cos-ppa", metric.Accuracy, 0.9)
	if c := m.Network; c.Nodes.Columns() != 0 || len(c.Edges.Mean) != 7 || c.Outputs != classes {
		t.Errorf("the network is %+v", c)
	}
}

var verbs, nouns = []string{"get", "set", "read"}, []string{"name", "file size", "url"}

// functions returns trees whose last two attributes give their names, and those names.
func functions(types, attributes []string) (l layout, names []string) {
	rng, l := rand.New(rand.NewPCG(1, 1)), layout{}
	for table, list := range map[string][]string{"type": types, "attr": attributes} {
		file := "mapping/" + table + "idx2" + table
		l.add(file, table+" idx", table)
		for i, name := range list {
			l.add(file, i, name)
		}
	}
	for g := range 1500 {
		verb, noun := verbs[rng.IntN(3)], nouns[rng.IntN(3)]
		nodes := [][2]string{{"Module", "__NONE__"}, {"FunctionDef", "_mask_"}, {"Name", "__UNK__"}, {"Name", verb}, {"Name", noun}}
		if g%2 == 0 {
			nodes = slices.Delete(nodes, 2, 3)
		}
		l.addPath(g, g, len(nodes), "project")
		for v, node := range nodes {
			l.add("raw/node-feat", slices.Index(types, node[0]), slices.Index(attributes, node[1]))
			l.add("raw/node_depth", v)
			l.add("raw/node_dfs_order", v)
			l.add("raw/node_is_attributed", min(v, 1))
		}
		if names = append(names, verb+" "+noun); g%5 == 4 {
			noun += " unseen" // only among the test graphs
		}
		l.add("raw/graph-label", verb+" "+noun)
	}
	return l, names
}

func TestTheLayoutOfCode2(t *testing.T) {
	types, attributes := []string{"Module", "FunctionDef", "Name"}, slices.Concat(verbs, nouns, []string{"_mask_", "__NONE__", "__UNK__"})
	l, names := functions(types, attributes)
	m := learn(t, l.zipped(t, "code2"), "cos-code2", metric.F1, 1)
	if got := slices.Sorted(slices.Values(m.Task.Vocabulary)); strings.Join(got, " ") != "file get name read set size url" {
		t.Errorf("the vocabulary is %q", got)
	}
	want := 0.0 // each test graph lacks one word
	for g := 4; g < len(names); g += 5 {
		words := float64(len(strings.Fields(names[g])))
		want += 2 * words / (2*words + 1) / float64(len(names)/5)
	}

	// Other data numbers the same names in its own way, and has one where the model has __UNK__.
	slices.Reverse(types)
	slices.Reverse(attributes)
	other, _ := functions(types, attributes)
	other["mapping/attridx2attr"] = bytes.Replace(other["mapping/attridx2attr"], []byte("__UNK__"), []byte("rare"), 1)
	for unknownNodes, data := range map[int]string{0: l.zipped(t, "code2"), len(names) / 2: other.zipped(t, "other")} {
		p, err := Predict(t.Context(), m, data, RunOptions{})
		check(t, err)
		if !slices.Equal(p.Words, names) || p.UnknownNodes != unknownNodes {
			t.Errorf("%s: got %q and %d unknown nodes, want %q and %d", data, p.Words[:4], p.UnknownNodes, names[:4], unknownNodes)
		}
		// In other data the test graphs, which repeat those of the training, count as trained on.
		part, want := "test", want
		if unknownNodes > 0 {
			part, want = "train", (want+4)/5
		}
		e, err := Evaluate(t.Context(), m, data, "", RunOptions{})
		check(t, err)
		if got := float64(e.Score(part)); !(math.Abs(got-want) <= 1e-12) {
			t.Errorf("%s: the %s F1 is %g, want %g", data, part, got, want)
		}
	}
}
