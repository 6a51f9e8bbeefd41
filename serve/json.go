package serve

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A file's or a client's text need not be UTF-8, and is still to be shown, even if two names then look the same.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

func encode(object any) ([]byte, error) { return json.Marshal(object, encoding) }

// strictly refuses a misspelt key, which would otherwise change an answer unseen.
var strictly = json.RejectUnknownMembers(true)

func decode(body []byte, into any, opts ...json.Options) error {
	return reworded(unmarshal(body, into, opts...))
}

// reworded is an error for someone who knows JSON and not Go.
func reworded(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the body is not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	place := "the body"
	if meaning.JSONPointer != "" {
		place = string(meaning.JSONPointer)
	}
	switch {
	case errors.Is(meaning.Err, json.ErrUnknownName):
		return fmt.Errorf("%s: there is no such key; there are %q", place, keysOf(meaning.GoType))
	case meaning.Err != nil:
		return fmt.Errorf("%s: %w", place, meaning.Err)
	}
	wanted := map[reflect.Kind]string{reflect.Struct: "an object", reflect.Slice: "a list", reflect.String: "a string", reflect.Bool: "true or false"}
	if meaning.GoType != nil && wanted[meaning.GoType.Kind()] != "" {
		return fmt.Errorf("%s must be %s", place, wanted[meaning.GoType.Kind()])
	}
	return fmt.Errorf("%s must be a whole number", place)
}

func keysOf(object reflect.Type) (keys []string) {
	for _, field := range reflect.VisibleFields(object) {
		if key := field.Tag.Get("json"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// each reads a list of objects without keeping it, since "{}," would grow a hundredfold in memory. A nil one only checks them.
type each[T any] func(*T) error

func (use each[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if first, err := dec.ReadToken(); err != nil || first.Kind() == 'n' {
		return err
	} else if first.Kind() != '[' {
		return errors.New("it must be a list")
	}
	for element, zero := new(T), *new(T); dec.PeekKind() != ']'; *element = zero {
		if err := json.UnmarshalDecode(dec, element); err != nil {
			return err
		} else if use == nil {
			continue
		} else if err := use(element); err != nil {
			return &json.SemanticError{JSONPointer: dec.StackPointer(), Err: err}
		}
	}
	_, err := dec.ReadToken()
	return err
}

// UnmarshalJSONFrom reads a value, or lists that nest evenly. A null in their place is no tensor.
func (t *tensor) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return t.read(dec, t.addCell) }

func (t *tensor) addCell(cell jsontext.Token) error {
	switch cell.Kind() {
	case '0':
		x, _ := cell.Float() // one out of range is infinite, and refused as that
		t.numbers = append(t.numbers, x)
	case '"':
		t.texts = append(t.texts, cell.String())
	default:
		return errors.New("it must be a number or a string")
	}
	return nil
}

// read goes token by token, and so can say where a fault is.
func (t *tensor) read(dec *jsontext.Decoder, add func(jsontext.Token) error) error {
	if dec.PeekKind() == 'n' {
		return dec.SkipValue()
	}
	for lists := (nesting{}); ; {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		var even bool
		switch token.Kind() {
		case '[':
			even = lists.open()
		case ']':
			even = lists.close()
		default:
			err, even = add(token), lists.cell()
		}
		if !even {
			err = errUneven
		}
		if err != nil {
			return &json.SemanticError{JSONPointer: dec.StackPointer(), Err: err}
		} else if lists.depth == 0 {
			t.shape = lists.shape()
			return nil
		}
	}
}

// orList makes a lone value a list of one.
func (t tensor) orList() tensor {
	if t.shape == nil && t.cells() > 0 {
		t.shape = []int{1}
	}
	return t
}

// ids is a tensor of texts that also takes integers, as they are written.
type ids struct{ tensor }

func (t *ids) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return t.read(dec, func(cell jsontext.Token) error {
		if cell.Kind() != '"' && (cell.Kind() != '0' || strings.ContainsAny(cell.String(), ".eE")) {
			return errors.New("an id must be a string or an integer")
		}
		t.texts = append(t.texts, cell.String())
		return nil
	})
}

// row is a list of numbers, or an object that has them by name.
type row struct {
	tensor
	names []string // nil for a list
}

func (r *row) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return r.tensor.UnmarshalJSONFrom(dec)
	}
	r.names = []string{}
	_, err := dec.ReadToken()
	for err == nil {
		var token jsontext.Token
		if token, err = dec.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		r.names = append(r.names, token.String())
		if token, err = dec.ReadToken(); err == nil && token.Kind() != '0' {
			return &json.SemanticError{JSONPointer: dec.StackPointer(), Err: errors.New("it must be a number")}
		} else if err == nil {
			err = r.addCell(token)
		}
	}
	return err
}

// inOrder returns the row as a table's. Names that are not wanted are refused, like any misspelt key.
func (r row) inOrder(what string, wanted []string, width int) (tensor, error) {
	switch {
	case r.names == nil && (len(r.texts) > 0 || len(r.shape) > 1):
		return tensor{}, fmt.Errorf("the %s must be a list of numbers", what)
	case r.names == nil && len(r.numbers) != width:
		return tensor{}, fmt.Errorf("the model reads %d %s, not %d", width, what, len(r.numbers))
	case r.names != nil && wanted == nil:
		return tensor{}, fmt.Errorf("the model has no names for its %d %s; give a list", width, what)
	case r.names == nil || slices.Equal(r.names, wanted):
		return tensor{shape: []int{1, width}, numbers: r.numbers}, nil
	}
	given, ordered := make(map[string]float64, len(r.names)), make([]float64, width)
	for i, name := range r.names {
		given[name] = r.numbers[i]
	}
	for i, name := range wanted {
		var found bool
		if ordered[i], found = given[name]; !found {
			return tensor{}, fmt.Errorf("the %s lack %q", what, name)
		}
		delete(given, name)
	}
	for _, name := range r.names {
		if _, extra := given[name]; extra {
			return tensor{}, fmt.Errorf("%q is not one of the model's %s", name, what)
		}
	}
	return tensor{shape: []int{1, width}, numbers: ordered}, nil
}

// number is null in JSON where it is NaN.
type number float64

func (x number) MarshalJSONTo(enc *jsontext.Encoder) error {
	if math.IsNaN(float64(x - x)) {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.Float(float64(x)))
}

// MarshalJSONTo writes the cells as one flat list.
func (t tensor) MarshalJSONTo(enc *jsontext.Encoder) error {
	err := enc.WriteToken(jsontext.BeginArray)
	for i := 0; i < len(t.numbers) && err == nil; i++ {
		err = number(t.numbers[i]).MarshalJSONTo(enc)
	}
	for i := 0; i < len(t.texts) && err == nil; i++ {
		err = enc.WriteToken(jsontext.String(t.texts[i]))
	}
	if err != nil {
		return err
	}
	return enc.WriteToken(jsontext.EndArray)
}
