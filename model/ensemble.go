package model

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/nn"
)

// maxMembers limits an ensemble.
const maxMembers = 64

// Size returns the number of networks in the model.
func (m *Model) Size() int { return max(m.Members, 1) }

// memberPrefix begins the names of a member's tensors. The first has none, as a lone network.
func memberPrefix(member int) string {
	if member == 0 {
		return ""
	}
	return fmt.Sprintf("members.%d.", member)
}

// Member returns one network's tensors among a model's. They share their memory.
func Member(all nn.Weights, member int) nn.Weights {
	own := nn.Weights{}
	for name, tensor := range all {
		if rest, ok := strings.CutPrefix(name, memberPrefix(member)); ok && !strings.HasPrefix(rest, "members.") {
			own[rest] = tensor
		}
	}
	return own
}

// SetMember puts one network's tensors among a model's.
func SetMember(all nn.Weights, member int, own nn.Weights) {
	for name, tensor := range own {
		all[memberPrefix(member)+name] = tensor
	}
}

// InitialWeights draws starting weights for each member.
func (m *Model) InitialWeights(seed uint64) nn.Weights {
	all := nn.Weights{}
	for member := range m.Size() {
		SetMember(all, member, m.Network.InitialWeights(MemberSeed(seed, member)))
	}
	return all
}

// MemberSeed keeps the members of runs with neighbouring seeds apart.
func MemberSeed(seed uint64, member int) uint64 { return seed + uint64(member)*0x9e3779b97f4a7c15 }

// Check reports a tensor that is missing, unused or of the wrong shape for the model.
func (m *Model) Check(all nn.Weights) error {
	if m.Members < 0 || m.Members > maxMembers {
		return fmt.Errorf("an ensemble cannot have %d members", m.Members)
	}
	unused := maps.Clone(all)
	for member := range m.Size() {
		own := Member(all, member)
		if err := m.Network.Check(own); err != nil && member > 0 {
			return fmt.Errorf("among %s*: %w", memberPrefix(member), err)
		} else if err != nil {
			return err
		}
		for name := range own {
			delete(unused, memberPrefix(member)+name)
		}
	}
	if len(unused) > 0 {
		return fmt.Errorf("tensor %s belongs to no member", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

// Ensemble is a model's networks on a device. They share each batch's plan.
type Ensemble []*nn.Network

// On puts the model on a device.
func (m *Model) On(device backend.Backend) Ensemble {
	e := Ensemble{nn.New(device, m.Network, Member(m.Weights, 0))}
	for member := 1; member < m.Size(); member++ {
		e = append(e, e[0].NewMember(Member(m.Weights, member)))
	}
	return e
}

// SetWeights replaces the weights of every member.
func (e Ensemble) SetWeights(all nn.Weights) {
	for member, network := range e {
		network.SetWeights(Member(all, member))
	}
}

// CopyWeights copies the weights of every member into all.
func (e Ensemble) CopyWeights(all nn.Weights) {
	for member, network := range e {
		own := Member(all, member)
		network.CopyWeights(own)
		SetMember(all, member, own)
	}
}

// consensus returns the mean of the members' values or probabilities, and their standard deviation. Of
// many classes it keeps each one's, or else the likeliest's number and the deviation of its probability.
func (t Task) consensus(outputs [][]float32, eachClass bool) (values, spread []float64) {
	values, spread = make([]float64, len(outputs[0])), make([]float64, len(outputs[0]))
	for member, own := range outputs {
		for i, x := range t.Estimates(own) {
			distance := x - values[i]
			values[i] += distance / float64(member+1)
			spread[i] += distance * (x - values[i])
		}
	}
	for i, squares := range spread {
		spread[i] = math.Sqrt(squares / float64(len(outputs)))
	}
	if t.Kind != MultiClass || eachClass {
		return values, spread
	}
	classes := len(t.Classes)
	graphs := len(values) / classes
	for g := range graphs {
		row := values[g*classes:][:classes]
		if best := slices.Index(row, slices.Max(row)); best >= 0 {
			values[g], spread[g] = float64(best), spread[g*classes+best]
		} else {
			values[g], spread[g] = math.NaN(), math.NaN()
		}
	}
	return values[:graphs], spread[:graphs]
}

// Estimates is like the values of Decode, but gives each of many classes its probability.
func (t Task) Estimates(outputs []float32) (values []float64) {
	if t.Kind != MultiClass {
		return t.decode(outputs)
	}
	for logits := range slices.Chunk(outputs, len(t.Classes)) {
		largest, sum := float64(slices.Max(logits)), 0.0
		if !nn.AllFinite(logits) {
			largest = math.NaN()
		}
		for _, x := range logits {
			sum += math.Exp(float64(x) - largest)
		}
		for _, x := range logits {
			values = append(values, math.Exp(float64(x)-largest)/sum)
		}
	}
	return values
}
