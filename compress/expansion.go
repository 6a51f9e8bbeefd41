package compress

import "fmt"

// Coding shrinks a constant to a few bytes however long it is, so a small file could ask for any amount of memory. The
// graph and the ids may therefore each unpack to freeBytes, and mostExpansion times their own. What would pack better is padded.

const mostExpansion = 1024

var freeBytes = 256 << 20 // tests lower it

func allowance(packed int) int { return freeBytes + mostExpansion*packed }

// padding returns the zeros that a part needs to be allowed its unpacked bytes.
func padding(packed, unpacked int) []byte {
	return make([]byte, max(unpacked-allowance(packed)+mostExpansion-1, 0)/mostExpansion)
}

func expansionError(part string, packed int) error {
	return fmt.Errorf("its %s would unpack from %d bytes to over %d MB, which is the limit", part, packed, allowance(packed)/1e6)
}

// unpackedBytes estimates what the contents take once they are opened, without decoding them. Files
// are padded to it, so it must never rise. It leaves out what a file holds as it is.
func (b *Bundle) unpackedBytes() int {
	config := b.Model.Network
	ofNode, ofRow := 2, 0 // cells: a known node has its place or cluster, and its degree
	switch b.Method {
	case Codes:
		_, stages := codesShape(&frames{rest: b.contents.blobs["codes"]})
		ofNode, ofRow = ofNode+stages, messageWidth(config)+mostAxes
	case VNG, SVD, Sparse:
		ofRow = messageWidth(config) + config.Nodes.Columns()
	}
	return 4 * (b.Known*ofNode + b.Rows*ofRow)
}
