package compress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
)

// The table of ids is one DEFLATE stream. For each id it holds two varints, the bytes shared
// with the id before and the bytes that follow, and then those. Padding may follow the stream.

// idOverhead is what an id takes in memory beside its text.
const idOverhead = 32

func packIDs(ids []string) []byte {
	var plain []byte
	last, unpacked := "", 0
	for _, id := range ids {
		shared := 0
		for shared < min(len(id), len(last)) && id[shared] == last[shared] {
			shared++
		}
		plain = append(binary.AppendUvarint(binary.AppendUvarint(plain, uint64(shared)), uint64(len(id)-shared)), id[shared:]...)
		last, unpacked = id, unpacked+len(id)+idOverhead
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.DefaultCompression) // neither the level nor a buffer can fail
	_, _ = w.Write(plain)
	_ = w.Close()
	return append(packed.Bytes(), padding(packed.Len(), unpacked)...)
}

func unpackIDs(packed []byte, count int) (ids []string, err error) {
	r, malformed := bufio.NewReader(flate.NewReader(bytes.NewReader(packed))), errors.New("its table of ids is malformed")
	room, tooLarge := allowance(len(packed))-count*idOverhead, expansionError("table of ids", len(packed))
	if room < 0 {
		return nil, tooLarge
	}
	var id []byte
	ids = make([]string, 0, count)
	for range count {
		shared, errShared := binary.ReadUvarint(r)
		more, errMore := binary.ReadUvarint(r)
		if errShared != nil || errMore != nil || shared > uint64(len(id)) {
			return nil, malformed
		} else if more > uint64(room) || shared+more > uint64(room) {
			return nil, tooLarge
		}
		id = append(id[:shared], make([]byte, more)...)
		if _, err := io.ReadFull(r, id[shared:]); err != nil {
			return nil, malformed
		}
		ids, room = append(ids, string(id)), room-len(id)
	}
	return ids, nil
}

// finder returns the function from an id to its number among the known nodes, or -1. That does not keep b alive.
func (b *Bundle) finder() func(id string) int32 {
	if b.ids != nil {
		return newIDTable(b.ids).find
	}
	known := b.Known
	return func(id string) int32 {
		if id == "" || id[0] < '0' || id[0] > '9' || id[0] == '0' && id != "0" { // a row is written in one way only
			return -1
		} else if row, err := strconv.Atoi(id); err == nil && row < known {
			return int32(row)
		}
		return -1
	}
}

// idTable is smaller than a map, and has no pointers for each of a busy server's collections to follow.
type idTable struct {
	text        string
	starts      []int
	afterNumber []int32 // open addressing; 0 is free
	seed        maphash.Seed
}

func newIDTable(ids []string) *idTable {
	t := &idTable{strings.Join(ids, ""), make([]int, len(ids)+1), make([]int32, 2*len(ids)+1), maphash.MakeSeed()}
	for i, id := range ids {
		t.starts[i+1] = t.starts[i] + len(id)
		*t.slotOf(id) = int32(i + 1)
	}
	return t
}

func (t *idTable) slotOf(id string) *int32 {
	for slot := int(maphash.String(t.seed, id) % uint64(len(t.afterNumber))); ; slot = (slot + 1) % len(t.afterNumber) {
		if after := t.afterNumber[slot]; after == 0 || t.text[t.starts[after-1]:t.starts[after]] == id {
			return &t.afterNumber[slot]
		}
	}
}

func (t *idTable) find(id string) int32 { return *t.slotOf(id) - 1 }
