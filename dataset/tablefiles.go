package dataset

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graphfold/graphfold/table"
)

// tableFiles are the files of a graph that is given as tables. Only nodes must exist.
type tableFiles struct {
	nodes, edges, features file
	// DGL's meta.yaml gives these.
	id        string
	ends      []string
	separator byte
}

var (
	edgesFileName    = regexp.MustCompile(`(?i:(^|[^a-z])(edgelist|(edge|link|relation|relationship)s?)($|[^a-z]))|[a-z]Edges`)
	nodesFileName    = regexp.MustCompile(`(?i:(^|[^a-z])(nodelist|nodes?|vertex|vertices)($|[^a-z]))|[a-z]Nodes`)
	labelsFileName   = regexp.MustCompile(`(?i)target|label|class`)
	featuresFileName = regexp.MustCompile(`(?i)feat|emb|attr|vec|^x\.`)
	// strayFileName is that of a table which is surely meant to be read with the nodes.
	strayFileName = regexp.MustCompile(`(?i)^(feat(ure)?s?|embeddings?|labels?|targets?|splits?)\.`)
)

const dglMeta = "meta.yaml"

// isTableFile takes a .txt file for a table only if it is named as one, since most are notes.
func isTableFile(name string) bool {
	if strings.HasPrefix(name, "~$") { // Excel's lock on an open workbook
		return false
	}
	switch table.Extension(name) {
	case ".csv", ".tsv", ".tab", ".xlsx", ".parquet", ".pq", ".edges", ".edgelist":
		return true
	case ".txt":
		return edgesFileName.MatchString(name) || nodesFileName.MatchString(name) || labelsFileName.MatchString(name)
	}
	return false
}

// MayRead reports whether a file is of a kind that a dataset's folder is read from.
func MayRead(path string) bool {
	return isTableFile(path) || slices.Contains([]string{".txt", ".npy", ".npz", ".json", ".yaml"}, table.Extension(path))
}

func namesNodeTable(name string) bool {
	return name == dglMeta || isTableFile(name) && (edgesFileName.MatchString(name) || nodesFileName.MatchString(name))
}

// readTables finds the files by meta.yaml or by their names, and reads them.
func (n *Nodes) readTables(dir folder, opts NodeOptions) error {
	var files tableFiles
	var err error
	if dir.has(dglMeta) {
		err = files.readMeta(dir)
	} else {
		err = files.find(n, dir)
	}
	if err != nil {
		return err
	}
	if !files.edges.exists && opts.Like == nil {
		if files.edges.name != "" {
			return fmt.Errorf("%s: the file is missing, though %s names it", files.edges.path(), dglMeta)
		}
		return fmt.Errorf("%s: there is no table of edges beside %s; name it edges.csv", dir.path(), files.nodes.name)
	}
	key := opts
	key.Like = nil
	watched := slices.Concat(dir.asSource(), dir.asSource(files.nodes.name, files.edges.name)) // meta.yaml may name any path
	return n.once(dir.ctx, watched, fmt.Sprintf("%#v %#v", key, opts.Like), func() error { return files.read(n, dir, opts) })
}

func (t *tableFiles) find(n *Nodes, dir folder) error {
	_, names, err := dir.list()
	if err != nil {
		return err
	}
	// take removes the names that pass a test, of which there may be only one.
	take := func(into *file, what string, test func(name string) bool) {
		found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !test(name) })
		if into.exists || len(found) == 0 || err != nil {
			return
		}
		if *into, names = dir.named(found[0]), slices.DeleteFunc(names, test); len(found) > 1 {
			err = fmt.Errorf("%s: the %s could be in any of %s; keep one, or join them", dir.path(), what, strings.Join(found, ", "))
		}
	}
	tableNamed := func(pattern *regexp.Regexp) func(string) bool {
		return func(name string) bool { return isTableFile(name) && pattern.MatchString(name) }
	}
	take(&t.edges, "edges", tableNamed(edgesFileName))
	take(&t.nodes, "nodes", tableNamed(nodesFileName))
	take(&t.nodes, "nodes", tableNamed(labelsFileName))
	take(&t.edges, "edges", func(name string) bool { return !t.edges.exists && isTableFile(name) && namesEnds(dir.named(name)) })
	take(&t.nodes, "nodes", isTableFile)
	take(&t.features, "features", func(name string) bool {
		return isFeatureFile(name) && featuresFileName.MatchString(name) && !edgesFileName.MatchString(name)
	})
	if err != nil {
		return err
	}
	if !t.nodes.exists {
		return fmt.Errorf("%s: there is no table of nodes; add nodes.csv, with each node's id, label and features", dir.path())
	}
	for _, name := range names {
		if tableNamed(strayFileName)(name) {
			return fmt.Errorf("%s: only one table of nodes is read; join these columns to %s, or move this file away", dir.named(name).path(), t.nodes.name)
		} else if isTableFile(name) || isFeatureFile(name) {
			n.notef("%s is not read", name)
		}
	}
	return nil
}

// readMeta reads the description of a DGL CSVDataset.
func (t *tableFiles) readMeta(dir folder) error {
	type entry struct {
		File string `yaml:"file_name"`
		ID   string `yaml:"node_id_field"`
		From string `yaml:"src_id_field"`
		To   string `yaml:"dst_id_field"`
	}
	var meta struct {
		Separator string
		Nodes     []entry `yaml:"node_data"`
		Edges     []entry `yaml:"edge_data"`
		Graphs    *entry  `yaml:"graph_data"`
	}
	from := dir.named(dglMeta)
	err := from.read(func(r io.Reader) error { return yaml.NewDecoder(io.LimitReader(r, maxLineBytes)).Decode(&meta) })
	switch {
	case err != nil:
		return fmt.Errorf("%s: not the YAML of a DGL dataset: %w", from.path(), err)
	case meta.Graphs != nil:
		return fmt.Errorf("%s: graph_data describes several graphs, but node models train on one", from.path())
	case len(meta.Nodes) != 1 || len(meta.Edges) > 1:
		return fmt.Errorf("%s: it needs one entry under node_data and one under edge_data; heterogeneous graphs are not supported", from.path())
	}
	if len(meta.Separator) == 1 && meta.Separator != "," { // a comma is only the default, which a spreadsheet may have changed
		t.separator = meta.Separator[0]
	}
	t.nodes, t.id = dir.named(path.Clean(meta.Nodes[0].File)), cmp.Or(meta.Nodes[0].ID, "node_id")
	for _, edges := range meta.Edges {
		t.edges, t.ends = dir.named(path.Clean(edges.File)), []string{cmp.Or(edges.From, "src_id"), cmp.Or(edges.To, "dst_id")}
	}
	return nil
}

// read reads the nodes first, since the edges name them.
func (t *tableFiles) read(n *Nodes, dir folder, opts NodeOptions) error {
	opts.ID = cmp.Or(opts.ID, t.id)
	nodes := nodeTable{Nodes: n, opts: opts, featureFile: t.features}
	err := t.nodes.withTable(table.Options{Separator: t.separator, IsData: isNodeRow}, func(r *table.Reader) error { return nodes.read(dir.ctx, r) })
	if err != nil {
		return err
	}
	var lists *indexLists
	if table.Extension(nodes.featureFile.name) == ".json" {
		if lists, err = readIndexLists(nodes.featureFile); err != nil {
			return err
		}
		nodes.ids.mention(lists.ids...)
	}
	if t.edges.exists {
		err = t.edges.withTable(table.Options{Separator: t.separator, IsData: nodes.ids.isEdgeRow}, func(r *table.Reader) error {
			return n.readEdgeTable(dir.ctx, r, t.ends, &nodes.ids, opts)
		})
	} else {
		n.notef("there is no table of edges, so no node has a neighbour")
		err = nodes.ids.choose(n)
	}
	switch {
	case err != nil:
		return err
	case lists != nil:
		err = n.setIndexLists(lists, nodes.ids.chosen, opts.Like)
	case nodes.featureFile.exists:
		err = n.readFeatureFile(nodes.featureFile, nodes.ids.chosen)
	}
	return cmp.Or(err, n.refuseTotals(t.nodes))
}

func (f file) withTable(opts table.Options, use func(*table.Reader) error) error {
	stored, err := f.open()
	if err != nil {
		return err
	}
	defer closeInput(stored)
	opts.Unpacked = func(plain io.Reader) io.ReadCloser { return newReadAhead(f.bounded(plain)) }
	r, err := table.NewReader(stored, f.path(), opts)
	if err != nil {
		return err
	}
	defer closeInput(r)
	return use(r)
}
