package cuda

import (
	"slices"
	"unsafe"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// Folded rows differ greatly in their entries: thousands may read one common atom's. So lanes
// take runs of about equal length, and a row that would hold its lane up goes to a whole block.
const (
	shortestRun, longestRun = 4, 32
	wantedRuns              = 8192 // a few for each lane of a large card
	shortestHub, longestRow = 24, 256
)

const entryBytes, taskBytes = int(unsafe.Sizeof(kernel.Entry{})), int(unsafe.Sizeof(kernel.Task{}))

// mostPackedBytes bounds what pack appends. An empty row takes an entry, and a hub may cut a run short.
func mostPackedBytes(rows, entries int) int {
	entries += rows
	return entries*entryBytes + (entries/shortestRun+2*entries/shortestHub+2)*taskBytes
}

// terms is a sparse matrix's entries, each with the group that it is to be summed in.
type terms struct {
	group, index, kind []int32 // kind may be empty
	coef               []float32
	flags              uint32
}

// arranged returns m's entries by row, by column or by kind, given the row of each. A nil m has none.
func arranged(m *graph.Sparse, rows []int32, o order, flags uint32) terms {
	switch {
	case m == nil:
		return terms{}
	case o == byRow:
		return terms{rows, m.Index, m.Kind, m.Coef, flags}
	case o == byColumn:
		return terms{m.Index, rows, m.Kind, m.Coef, flags}
	}
	return terms{m.Kind, rows, m.Index, m.Coef, flags}
}

// pack appends the terms group by group. Its loops are over all the entries at once,
// since one over a row's two or three would end in a mispredicted branch each time.
func (w *wiring) pack(groups int, parts ...terms) kernel.Wiring {
	w.next = slices.Grow(w.next[:0], groups)[:groups]
	next, total := w.next, 0
	clear(next)
	for _, part := range parts {
		total += len(part.group)
		for _, g := range part.group {
			next[g]++
		}
	}
	hubLength := int32(min(max(4*total/wantedRuns, shortestHub), longestRow))
	at := len(w.memory)
	entries := view[kernel.Entry](w.memory[at:cap(w.memory)], total+groups)
	used := w.layOut(entries, int32(min(max(total/wantedRuns, shortestRun), longestRun)), hubLength)
	for _, part := range parts {
		index, coef := part.index[:len(part.group)], part.coef[:len(part.group)]
		for e, g := range part.group {
			entry := kernel.Entry{Index: index[e], Coef: coef[e], Tag: part.flags}
			if e < len(part.kind) {
				entry.Tag |= uint32(part.kind[e]) << kernel.TagBits
			}
			entries[next[g]] = entry
			next[g]++
		}
	}
	for _, end := range next {
		entries[end-1].Tag |= kernel.TagLast
	}
	for _, hub := range w.hubs {
		entries[hub.End-1].Tag &^= kernel.TagLast // its block closes it
	}
	w.memory = w.memory[:at+int(used)*entryBytes]
	return kernel.Wiring{
		Entries: kernel.Entries(at), Runs: kernel.Tasks(put(w, w.runs)), Hubs: kernel.Tasks(put(w, w.hubs)),
		RunCount: int32(len(w.runs)), HubCount: int32(len(w.hubs)),
	}
}

// layOut turns w.next from each group's number of terms into its first free entry, and lists the tasks.
func (w *wiring) layOut(entries []kernel.Entry, runLength, hubLength int32) (used int32) {
	w.runs, w.hubs = w.runs[:0], w.hubs[:0]
	var run kernel.Task
	for g, length := range w.next {
		first, row := used, int32(g)
		if w.next[g], used = first, used+length; length == 0 {
			entries[first] = kernel.Entry{Tag: kernel.TagEmpty}
			used++
			w.next[g] = used
		}
		run.End = used
		if length > hubLength {
			w.hubs, run.End = append(w.hubs, kernel.Task{First: first, End: used, Row: row}), first
		} else if used-run.First < runLength && g < len(w.next)-1 {
			continue
		}
		if run.End > run.First {
			w.runs = append(w.runs, run)
		}
		run = kernel.Task{First: used, Row: row + 1}
	}
	return used
}

// packLinks appends all that a pass will read of a gather.
func (w *wiring) packLinks(links backend.Links, backward bool) {
	in, self := links.In, links.Self
	w.inRows, w.selfRows = in.EntryRows(w.inRows), self.EntryRows(w.selfRows)
	both := func(o order, groups int) {
		w.matrices[arrangement{links, o}] = w.pack(groups, arranged(self, w.selfRows, o, kernel.TagSelf), arranged(in, w.inRows, o, 0))
	}
	both(byRow, in.Rows())
	if backward {
		both(byColumn, in.Cols)
	}
	if backward && links.Kinds > w.owner.fewKinds() {
		w.matrices[arrangement{links, byKind}] = w.pack(links.Kinds, arranged(in, w.inRows, byKind, 0))
	}
	if links.Segments {
		w.segments[in] = kernel.Segments{
			Start: kernel.Ints(put(w, in.Start)), Row: kernel.Ints(put(w, w.inRows)), Index: kernel.Ints(put(w, in.Index)),
			Coef: kernel.Floats(put(w, in.Coef)), Rows: int32(in.Rows()), Entries: int32(len(in.Index)),
		}
	}
}
