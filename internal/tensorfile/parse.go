package tensorfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// parser reads a header's JSON key by key. The format forbids a key to come twice, and json.Unmarshal would keep the last.
type parser struct{ *json.Decoder }

var errNotObject = errors.New("not a JSON object")

func parseHeader(text []byte) (header, error) {
	h := header{metadata: map[string]string{}, entries: map[string]entry{}, end: lengthBytes + int64(len(text))}
	p := parser{json.NewDecoder(bytes.NewReader(text))}
	err := p.object(func(name string) (err error) {
		if name == metadataKey {
			return p.metadata(h.metadata)
		}
		h.entries[name], err = p.entry(name)
		return err
	})
	if _, end := p.Token(); err != nil || !errors.Is(end, io.EOF) {
		// A decoder's offsets leave out what it has read as tokens.
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); ok {
			err = damaged("header, at byte %d: %v", lengthBytes+syntax.Offset-1, syntax)
		}
	}
	return h, err
}

// object calls value to read what follows each key. A null has no keys.
func (p parser) object(value func(key string) error) error {
	if opening, err := p.Token(); err != nil || opening == nil {
		return err
	} else if opening != json.Delim('{') {
		return errNotObject
	}
	for seen := map[string]bool{}; p.More(); {
		token, err := p.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if seen[key] {
			return damaged("its header has the key %.200q twice", key)
		}
		seen[key] = true
		if err := value(key); err != nil {
			return err
		}
	}
	_, err := p.Token()
	return err
}

func (p parser) metadata(into map[string]string) error {
	err := p.object(func(key string) error {
		var value string
		err := p.Decode(&value)
		into[key] = value
		return err
	})
	if err != nil && !errors.Is(err, errDamaged) {
		return damaged("the header's %s is not a map of strings", metadataKey)
	}
	return err
}

func (p parser) entry(name string) (e entry, err error) {
	fields := map[string]any{"dtype": &e.DType, "shape": &e.Shape, "data_offsets": &e.Offsets}
	err = p.object(func(key string) error {
		if field, known := fields[key]; known {
			return p.Decode(field)
		}
		return p.Decode(new(json.RawMessage))
	})
	if !errors.Is(err, errDamaged) && (err != nil || e.DType == "" || e.Shape == nil || len(e.Offsets) != 2) {
		err = damaged("the header's entry %.200q lacks a valid dtype, shape or data_offsets", name)
	}
	return e, err
}
