package serve

import (
	"fmt"
	"math"
	"slices"
)

// tensor holds numbers or texts, row after row.
type tensor struct {
	shape   []int
	numbers []float64
	texts   []string
}

func (t tensor) cells() int { return len(t.numbers) + len(t.texts) }

func (t tensor) rows() int {
	if len(t.shape) == 0 {
		return 0
	}
	return t.shape[0]
}

// float32s turns what is too large into an infinity.
func (t tensor) float32s() []float32 {
	if len(t.numbers) == 0 {
		return nil
	}
	values := make([]float32, len(t.numbers))
	for i, x := range t.numbers {
		values[i] = float32(x)
	}
	return values
}

func fitsFloat32(x float64) bool { return math.Abs(float64(float32(x))) <= math.MaxFloat32 }

func isWhole(x float64, least, most int) bool {
	return x == math.Trunc(x) && x >= float64(least) && x <= float64(most)
}

// query is what a client asks, in either form.
type query struct {
	inputs map[string]tensor
	settings
}

// settings are the protocol's parameters, and keys of the plain form.
type settings struct {
	SkipUnknown bool `json:"skip_unknown"`
	OneByOne    bool `json:"one_by_one"`
}

// add appends rows to an input. The caller has checked that they are as wide as the others.
func (q *query) add(name string, more tensor) {
	if more.rows() == 0 {
		return
	} else if q.inputs == nil {
		q.inputs = map[string]tensor{}
	}
	t := q.inputs[name]
	if t.shape == nil {
		t.shape = append([]int{0}, more.shape[1:]...)
	}
	t.shape[0] += more.shape[0]
	t.numbers, t.texts = append(t.numbers, more.numbers...), append(t.texts, more.texts...)
	q.inputs[name] = t
}

func (q *query) extend(inputs map[string]tensor) {
	for name, t := range inputs {
		q.add(name, t)
	}
}

func numberList(numbers ...float64) tensor {
	return tensor{shape: []int{len(numbers)}, numbers: numbers}
}

func textList(texts ...string) tensor { return tensor{shape: []int{len(texts)}, texts: texts} }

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
	switch {
	case t.rows() == 0 && t.cells() == 0:
	case !slices.Equal(t.shape[min(len(t.shape), 1):], p.Shape[1:]) && (len(p.Shape) > 1 || len(t.shape) != 2 || t.shape[1] != 1) || len(t.shape) == 0:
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

// requireRows checks that an input has a row for each of something.
func (q query) requireRows(name string, want int, of string) error {
	if got := q.inputs[name].rows(); got != want {
		return fmt.Errorf("%q needs a row for each of the %d %s, and has %d", name, want, of, got)
	}
	return nil
}
