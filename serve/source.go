package serve

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// source hands a body to the decoder as far as each "[". If a tensor can scan the list that begins there, the decoder
// gets only its "]". Lists are nearly all of a body, and merely passing over one would take the decoder as long as the scan.
type source struct {
	body     []byte
	read     int
	scanning json.Options
}

var sources = sync.Pool{New: func() any {
	s := new(source)
	s.scanning = json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, t *tensor) error { return s.scanList(dec, t, true) }),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, r *row) error { return s.scanList(dec, &r.tensor, true) }),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, t *ids) error { return s.scanList(dec, &t.tensor, false) }),
	))
	return s
}}

// unmarshal is a faster json.Unmarshal.
func unmarshal(body []byte, into any, opts ...json.Options) error {
	s := sources.Get().(*source)
	defer sources.Put(s)
	s.body, s.read = body, 0
	err := json.UnmarshalRead(s, into, append(opts, s.scanning)...)
	s.body = nil
	if _, ok := errors.AsType[*jsontext.SyntacticError](err); ok { // its place and its quotation need the whole body
		return cmp.Or(json.Unmarshal(body, reflect.New(reflect.TypeOf(into).Elem()).Interface(), opts...), err)
	}
	return err
}

func (s *source) Read(p []byte) (int, error) {
	if s.read == len(s.body) {
		return 0, io.EOF
	}
	piece := s.body[s.read:min(s.read+len(p), len(s.body))]
	if i := bytes.IndexByte(piece, '['); i >= 0 {
		piece = piece[:i+1]
	}
	s.read += len(piece)
	return copy(p, piece), nil
}

// scanList leaves what it declines to the value's own UnmarshalJSONFrom.
func (s *source) scanList(dec *jsontext.Decoder, into *tensor, takesNumbers bool) error {
	if dec.PeekKind() != '[' || bytes.IndexByte(dec.UnreadBuffer(), '[') != len(dec.UnreadBuffer())-1 {
		return errors.ErrUnsupported
	}
	length := into.scan(s.body[s.read-1:], takesNumbers)
	if length == 0 {
		return errors.ErrUnsupported
	}
	s.read += length - len("[]")
	_, err := dec.ReadValue()
	return err
}
