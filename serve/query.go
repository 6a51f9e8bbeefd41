package serve

import (
	"fmt"
	"math"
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
	values := spareFloat32s.get(len(t.numbers))
	for i, x := range t.numbers {
		values[i] = float32(x)
	}
	return values
}

// recycle is for cells that nothing else refers to.
func (t tensor) recycle() {
	spareNumbers.put(t.numbers)
	spareTexts.put(t.texts)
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
	t.numbers, t.texts = spareNumbers.append(t.numbers, more.numbers...), spareTexts.append(t.texts, more.texts...)
	q.inputs[name] = t
}

func (q *query) extend(inputs map[string]tensor) {
	for name, t := range inputs {
		q.add(name, t)
	}
}

func (q query) recycle() {
	for _, t := range q.inputs {
		t.recycle()
	}
}

func numberList(numbers ...float64) tensor {
	return tensor{shape: []int{len(numbers)}, numbers: numbers}
}

func textList(texts ...string) tensor { return tensor{shape: []int{len(texts)}, texts: texts} }

// requireRows checks that an input has a row for each of something.
func (q query) requireRows(name string, want int, of string) error {
	if got := q.inputs[name].rows(); got != want {
		return fmt.Errorf("%q needs a row for each of the %d %s, and has %d", name, want, of, got)
	}
	return nil
}

// cut takes the first cells from a list.
func cut[T any](list *[]T, count int) (first []T) {
	first, *list = (*list)[:count], (*list)[count:]
	return first
}
