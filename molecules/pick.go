package molecules

import (
	"context"
	"fmt"
	"math"
	"os"

	"github.com/graphfold/graphfold/internal/ranks"
)

// pick narrows a source to some of its rows.
type pick struct {
	first, end int
	turn       ranks.Shard // of every Count chunks among those rows, the one at Index
	rows       int         // read so far
	chunks     int
}

// OpenPart is Open for one shard of a file's rows, of whose chunks the ranks take one each in turn.
// Every rank reads the whole file. A shard is a run of rows, so those are counted first.
func OpenPart(ctx context.Context, path string, shard ranks.Shard, among *ranks.Group, layout Layout, wanted ...string) (*Source, error) {
	if shard.Count <= 1 && among == nil {
		return Open(path, layout, wanted...)
	}
	info, err := os.Stat(path)
	if path == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: a stream cannot be split among shards or ranks; save it as a file", path)
	} else if err != nil {
		return nil, err
	} else if err := among.Agree("the size of "+path, fmt.Sprint(info.Size())); err != nil {
		return nil, err
	}
	p := &pick{end: math.MaxInt, turn: among.Shard()}
	if shard.Count > 1 {
		rows, err := countRows(ctx, path, layout)
		if err != nil {
			return nil, err
		}
		p.first, p.end = shard.Span(rows)
	}
	s, err := Open(path, layout, wanted...)
	if err == nil {
		s.pick = p
	}
	return s, err
}

func countRows(ctx context.Context, path string, layout Layout) (rows int, err error) {
	s, err := Open(path, layout)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	var c Chunk
	for more := true; more && err == nil; rows += len(c.Lines) {
		if more, err = s.fill(&c); err == nil {
			err = ctx.Err()
		}
	}
	return rows, err
}

// apply drops the rows of the next chunk that are not picked, and reports whether later ones may be.
func (p *pick) apply(c *Chunk) (more bool) {
	within := func(row int) int { return min(max(row-p.rows, 0), len(c.Lines)) }
	first, end := within(p.first), within(p.end)
	if p.rows += len(c.Lines); first < end {
		if p.chunks%p.turn.Count != p.turn.Index {
			end = first
		}
		p.chunks++
	}
	c.Lines, c.errs, c.ends = append(c.Lines[:0], c.Lines[first:end]...), append(c.errs[:0], c.errs[first:end]...), append(c.ends[:0], c.ends[first*(c.width+1):]...)
	return p.rows < p.end
}
