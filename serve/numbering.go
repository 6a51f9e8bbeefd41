package serve

import "hash/maphash"

// numbering gives ids the numbers from 0, as they come. A map would take three times as long, and its memory cannot be pooled.
type numbering struct {
	ids         []string
	afterNumber []int32 // open addressing; 0 is free
}

var idSeed = maphash.MakeSeed()

// newNumbering has room for so many ids.
func newNumbering(most int) numbering {
	slots := spareInt32s.get(2*most + 1)
	clear(slots)
	return numbering{spareTexts.get(most)[:0], slots}
}

func (n *numbering) of(id string) int32 {
	slot := int(maphash.String(idSeed, id) >> 32 * uint64(len(n.afterNumber)) >> 32)
	for ; n.afterNumber[slot] != 0; slot = (slot + 1) % len(n.afterNumber) {
		if number := n.afterNumber[slot] - 1; n.ids[number] == id {
			return number
		}
	}
	n.ids = append(n.ids, id)
	n.afterNumber[slot] = int32(len(n.ids))
	return int32(len(n.ids) - 1)
}

func (n *numbering) recycle() {
	spareTexts.put(n.ids)
	spareInt32s.put(n.afterNumber)
}
