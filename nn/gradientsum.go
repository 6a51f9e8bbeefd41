package nn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
)

// gradientSum adds up the ranks' gradients. Each part of the network is sent as
// soon as the backward pass has left it, and travels while that goes on.
type gradientSum struct {
	ranks   *ranks.Group
	network *Network
	grads   backend.Matrix
	host    []float32
	sent    []stretch
}

// stretch is some of the parameters' flat layout.
type stretch struct{ first, end int }

// leastSent leaves small parts to the last messages, since each has a fixed cost.
const leastSent = 1 << 15

// sendAfter has the gradients of a named part, with its number unless that is negative, sent once
// the backward pass is back here. Its parameters must lie together, and only later operations may use them.
func (n *Network) sendAfter(name string, number int) {
	sum := n.sum
	if sum == nil {
		return
	}
	if number >= 0 {
		name += strconv.Itoa(number)
	}
	part := stretch{first: n.params.floats}
	for _, p := range n.params.all {
		if p.trained && strings.HasPrefix(p.name, name+".") {
			part = stretch{min(part.first, p.offset), p.offset + p.floats}
		}
	}
	if part.end-part.first >= leastSent {
		n.tape.OnReturn(func() { sum.send(part) })
	}
}

func (s *gradientSum) on(part stretch) (cells []float32, device backend.Matrix) {
	device = s.grads
	device.Offset, device.Cols = device.Offset+part.first, part.end-part.first
	return s.host[part.first:part.end], device
}

func (s *gradientSum) send(part stretch) {
	cells, device := s.on(part)
	s.network.device.Download(cells, device)
	s.ranks.StartSum(cells)
	s.sent = append(s.sent, part)
}

// finish sends the rest, and leaves the sums in place of the gradients.
func (s *gradientSum) finish() {
	next, all := 0, stretch{0, len(s.host)}
	slices.SortFunc(s.sent, func(a, b stretch) int { return a.first - b.first })
	for _, part := range append(slices.Clip(s.sent), stretch{all.end, all.end}) {
		if part.first > next {
			s.send(stretch{next, part.first})
		}
		next = part.end
	}
	s.ranks.FinishSums()
	cells, device := s.on(all)
	s.network.device.Upload(device, cells)
	s.sent = s.sent[:0]
}
