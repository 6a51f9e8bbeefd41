package serve

import (
	"fmt"
	"slices"
)

// The datatypes that metadata names. An input of numbers may come in any of the protocol's.
const (
	typeText    = "BYTES"
	typeInt64   = "INT64"
	typeFloat32 = "FP32"
	typeFloat64 = "FP64"
)

// port describes an input or an output.
type port struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"` // any number of rows, and then perhaps their width
}

func listPort(name, datatype string) port { return port{name, datatype, []int{-1}} }

func tablePort(name, datatype string, width int) port { return port{name, datatype, []int{-1, width}} }

// fit takes a column for a list, as clients that always add a batch's dimension send it.
func (p port) fit(t tensor) error {
	column := len(p.Shape) == 1 && len(t.shape) == 2 && t.shape[1] == 1
	switch {
	case t.rows() == 0 && t.cells() == 0:
	case len(t.shape) == 0 || !column && !slices.Equal(t.shape[1:], p.Shape[1:]):
		return fmt.Errorf("%q has the shape %v, and the model reads %v, where -1 is any number", p.Name, t.shape, p.Shape)
	case p.Datatype == typeText && len(t.numbers) > 0:
		return fmt.Errorf("%q must hold strings", p.Name)
	case p.Datatype != typeText && len(t.texts) > 0:
		return fmt.Errorf("%q must hold numbers", p.Name)
	}
	return nil
}

func portNames(ports []port) (names []string) {
	for _, p := range ports {
		names = append(names, p.Name)
	}
	return names
}

func findPort(ports []port, what, name string) (port, error) {
	if i := slices.IndexFunc(ports, func(p port) bool { return p.Name == name }); i >= 0 {
		return ports[i], nil
	}
	return port{}, fmt.Errorf("the model has no %s %q; it has %q", what, name, portNames(ports))
}

// signature says what a model reads.
type signature struct {
	items        string // "molecules", "graphs" or "nodes"
	inputs       []port // the first has a row for each item
	featureNames []string
	batches      bool // queries can be joined, input by input, with no effect on one another
}

func (s signature) admit(q query) error {
	if q.settings != (settings{}) && s.items != nodeItems {
		return fmt.Errorf("skip_unknown and one_by_one are for a bundle, and this model reads %s", s.items)
	}
	for name, t := range q.inputs {
		p, err := findPort(s.inputs, "input", name)
		if err != nil {
			return err
		} else if err := p.fit(t); err != nil {
			return err
		}
	}
	return nil
}
