package cuda

import (
	"unsafe"

	"github.com/graphfold/graphfold/graph"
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

// pack appends the entries of in, and of self if it is not nil, merged row by row.
func (w *wiring) pack(in, self *graph.Sparse) kernel.Wiring {
	total := len(in.Index)
	if self != nil {
		total += len(self.Index)
	}
	runLength, hubLength := min(max(total/wantedRuns, shortestRun), longestRun), min(max(4*total/wantedRuns, shortestHub), longestRow)
	at := len(w.memory)
	entries, n := view[kernel.Entry](w.memory[at:cap(w.memory)], total+in.Rows()), 0
	w.runs, w.hubs = w.runs[:0], w.hubs[:0]
	var run kernel.Task
	endRun := func(end int, next kernel.Task) {
		if run.End = int32(end); run.End > run.First {
			w.runs = append(w.runs, run)
		}
		run = next
	}
	for row := range int32(in.Rows()) {
		first := n
		if self != nil {
			for e := self.Start[row]; e < self.Start[row+1]; e++ {
				entries[n] = kernel.Entry{Index: self.Index[e], Coef: self.Coef[e], Tag: kernel.TagSelf}
				n++
			}
		}
		for e := in.Start[row]; e < in.Start[row+1]; e++ {
			entry := kernel.Entry{Index: in.Index[e], Coef: in.Coef[e]}
			if len(in.Kind) > 0 {
				entry.Tag = uint32(in.Kind[e]) << kernel.TagBits
			}
			entries[n] = entry
			n++
		}
		if n == first {
			entries[n] = kernel.Entry{Tag: kernel.TagEmpty}
			n++
		}
		next := kernel.Task{First: int32(n), Row: row + 1}
		if n-first > hubLength {
			w.hubs = append(w.hubs, kernel.Task{First: int32(first), End: int32(n), Row: row})
			endRun(first, next)
			continue
		}
		if entries[n-1].Tag |= kernel.TagLast; n-int(run.First) >= runLength {
			endRun(n, next)
		}
	}
	endRun(n, kernel.Task{})
	w.memory = w.memory[:at+n*entryBytes]
	return kernel.Wiring{
		Entries: kernel.Entries(at), Runs: kernel.Tasks(put(w, w.runs)), Hubs: kernel.Tasks(put(w, w.hubs)),
		RunCount: int32(len(w.runs)), HubCount: int32(len(w.hubs)),
	}
}

func (w *wiring) packSegments(in *graph.Sparse) kernel.Segments {
	w.rows = w.rows[:0]
	for row := range int32(in.Rows()) {
		for range in.Start[row+1] - in.Start[row] {
			w.rows = append(w.rows, row)
		}
	}
	return kernel.Segments{
		Start: kernel.Ints(put(w, in.Start)), Row: kernel.Ints(put(w, w.rows)), Index: kernel.Ints(put(w, in.Index)),
		Coef: kernel.Floats(put(w, in.Coef)), Rows: int32(in.Rows()), Entries: int32(len(in.Index)),
	}
}
