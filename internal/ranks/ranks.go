// Package ranks lets the processes of one job share out rows and add up their results.
package ranks

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/internal/rawbytes"
)

// Link carries a job's messages. All ranks make the same calls in the same order, but for Send and
// Receive, and get the same bits from a sum. It panics with a backend.Failure if it is interrupted.
type Link interface {
	// StartSum replaces the values with their sums over the ranks, by the end of the next FinishSums.
	StartSum(values []float32)
	FinishSums()
	Sum(values []float64)
	Broadcast(from int, data []byte)
	Send(to int, data []byte)
	Receive(from int, data []byte)
}

// Group is one process's place in a job. Nil is a job of one process. It serves one goroutine at a time.
type Group struct {
	Link
	rank, size int
	host       []int // the ranks on this machine
}

// New returns the group at one end of a link. Every rank calls it, with a name for its machine.
func New(link Link, rank, size int, machine string) *Group {
	g := &Group{Link: link, rank: rank, size: size}
	for other, name := range Each(g, []byte(machine)) {
		if string(name) == machine {
			g.host = append(g.host, other)
		}
	}
	return g
}

// Rank returns this process's number, from 0.
func (g *Group) Rank() int {
	if g == nil {
		return 0
	}
	return g.rank
}

// Size returns the number of processes.
func (g *Group) Size() int {
	if g == nil {
		return 1
	}
	return g.size
}

// Leads reports whether this is the process that prints and writes.
func (g *Group) Leads() bool { return g.Rank() == 0 }

// OnHost returns the ranks on this machine, in order.
func (g *Group) OnHost() []int {
	if g == nil {
		return []int{0}
	}
	return g.host
}

// Shard returns this rank's part of any rows.
func (g *Group) Shard() Shard { return Shard{g.Rank(), g.Size()} }

// Add replaces the values with their sums over the ranks.
func (g *Group) Add(values []float64) {
	if g != nil {
		g.Sum(values)
	}
}

// Total returns the sum of every rank's value.
func Total[T int | float64](g *Group, value T) T {
	sum := []float64{float64(value)}
	g.Add(sum)
	return T(sum[0])
}

// Meet waits for every rank.
func (g *Group) Meet() { Total(g, 0) }

// Each returns every rank's cells, of any lengths.
func Each[T rawbytes.Number](g *Group, own []T) [][]T {
	lengths, all := make([]float64, g.Size()), make([][]T, g.Size())
	lengths[g.Rank()], all[g.Rank()] = float64(len(own)), own
	g.Add(lengths)
	for rank, length := range lengths {
		if rank != g.Rank() {
			all[rank] = make([]T, int(length))
		}
		if g != nil && length > 0 {
			g.Broadcast(rank, rawbytes.Of(all[rank]))
		}
	}
	return all
}

// Concat returns every rank's cells, one after another.
func Concat[T rawbytes.Number](g *Group, own []T) []T {
	if g == nil {
		return own
	}
	return slices.Concat(Each(g, own)...)
}

// Leaders returns the leading rank's cells.
func Leaders[T rawbytes.Number](g *Group, own []T) []T {
	if !g.Leads() {
		own = nil
	}
	return Concat(g, own)
}

// LeadersError returns the leading rank's error, of which the others get only the words.
func (g *Group) LeadersError(own error) error {
	var text []byte
	if own != nil {
		text = []byte(own.Error())
	}
	if text = Leaders(g, text); g.Leads() {
		return own
	} else if len(text) > 0 {
		return errors.New(string(text))
	}
	return nil
}

// Agree fails on every rank unless all give the same text. What names the thing that it describes.
func (g *Group) Agree(what, text string) error {
	differs := make([]float64, g.Size())
	if !bytes.Equal(Leaders(g, []byte(text)), []byte(text)) {
		differs[g.Rank()] = 1
	}
	if g.Add(differs); slices.Contains(differs, 1) {
		return fmt.Errorf("ranks 0 and %d differ in %s", slices.Index(differs, 1), what)
	}
	return nil
}
