package fold

import (
	"fmt"
	"strconv"
	"strings"
)

// Mode says which nodes share a row. The zero value is Exact.
type Mode struct {
	method method
	depth  int
	share  float64
}

type method int

const (
	exact method = iota
	off
	sketch
	random
)

var (
	// Exact gives each layer one row for each distinct input that it can see.
	Exact = Mode{method: exact}
	// Off gives each node a row of its own.
	Off = Mode{method: off}
)

const maxDepth = 1000

// ParseMode reads "exact", "off", a depth K (context sketching: nodes that look
// the same to K hops share a row) or "random:SHARE" (the baseline: SHARE × nodes
// random groups).
func ParseMode(text string) (Mode, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if name == "exact" {
		return Exact, nil
	}
	if name == "off" {
		return Off, nil
	}
	if number, ok := strings.CutPrefix(name, "random:"); ok {
		if share, err := strconv.ParseFloat(number, 64); err == nil && share > 0 && share <= 1 {
			return Mode{method: random, share: share}, nil
		}
	} else if depth, err := strconv.Atoi(name); err == nil && depth >= 0 && depth <= maxDepth {
		return Mode{method: sketch, depth: depth}, nil
	}
	return Mode{}, fmt.Errorf("%q is not a way to fold: use exact, off, a depth from 0 to %d, or random:SHARE with a share above 0 and at most 1", text, maxDepth)
}

// Lossless reports whether m computes the unfolded function, whatever the model.
func (m Mode) Lossless() bool { return m.method == exact || m.method == off }

func (m Mode) String() string {
	switch m.method {
	case off:
		return "off"
	case sketch:
		return strconv.Itoa(m.depth)
	case random:
		return "random:" + strconv.FormatFloat(m.share, 'g', -1, 64)
	default:
		return "exact"
	}
}

// MarshalText implements encoding.TextMarshaler.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMode(string(text))
	return err
}
