package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/graphfold/graphfold/table"
)

var errListedTwice = errors.New("it is listed twice")

// eachMember streams a JSON object whose values are numbers or lists of numbers. The key and
// the numbers last until the next call of use, whose errors need not say where they are.
func (f file) eachMember(use func(key []byte, numbers []float64) error) error {
	return f.read(func(r io.Reader) error {
		pieces := bufio.NewScanner(r)
		pieces.Buffer(make([]byte, 64<<10), maxMemberBytes)
		pieces.Split(new(memberCutter).cut)
		err := eachPiece(pieces, use)
		if errors.Is(pieces.Err(), bufio.ErrTooLong) {
			err = fmt.Errorf("a member is longer than the limit of %d bytes", maxMemberBytes)
		} else if pieces.Err() != nil || errors.Is(err, io.ErrUnexpectedEOF) {
			return table.ReadError(f.path(), cmp.Or(pieces.Err(), err))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.path(), err)
		}
		return nil
	})
}

func eachPiece(pieces *bufio.Scanner, use func(key []byte, numbers []float64) error) error {
	if !pieces.Scan() || string(bytes.TrimSpace(pieces.Bytes())) != "{" {
		return errors.New(`it must be a JSON object, such as {"7": [0, 12]}`)
	}
	var numbers []float64
	for first, closed := true, false; !closed; first = false {
		if !pieces.Scan() {
			return io.ErrUnexpectedEOF
		}
		member, more := bytes.CutSuffix(pieces.Bytes(), []byte(","))
		if !more {
			member, closed = bytes.CutSuffix(member, []byte("}"))
		}
		if !more && !closed && !bytes.HasSuffix(member, []byte("{")) {
			return io.ErrUnexpectedEOF
		} else if closed && first && len(bytes.TrimSpace(member)) == 0 {
			break
		}
		key, value, ok := splitMember(member)
		if !ok {
			return fmt.Errorf(`%.60q is not a name with a number or a list, such as "7": [0, 12]`, bytes.TrimSpace(member))
		}
		var err error
		if numbers, err = appendVector(numbers[:0], value); err == nil {
			err = use(bytes.TrimSpace(key), numbers)
		}
		if err != nil {
			return fmt.Errorf("%q: %w", key, err)
		}
	}
	if pieces.Scan() && len(bytes.TrimSpace(pieces.Bytes())) > 0 {
		return errors.New("it is damaged, or something follows its one JSON object")
	}
	return nil
}

// splitMember returns a member's decoded key, and its value with no quotes.
func splitMember(member []byte) (key, value []byte, ok bool) {
	colon := bytes.LastIndexByte(member, ':')
	key, value = bytes.TrimSpace(member[:max(colon, 0)]), bytes.TrimSpace(member[colon+1:])
	if len(key) < 2 || key[0] != '"' || !json.Valid(value) {
		return nil, nil, false
	}
	if bytes.IndexByte(value, '"') >= 0 {
		value = bytes.ReplaceAll(value, []byte(`"`), nil)
	}
	inner := key[1 : len(key)-1]
	if key[len(key)-1] == '"' && !slices.ContainsFunc(inner, func(b byte) bool { return b < ' ' || b > '~' || b == '"' || b == '\\' }) {
		return inner, value, true
	}
	var decoded string
	err := json.Unmarshal(key, &decoded)
	return []byte(decoded), value, err == nil
}

// memberCutter cuts JSON after each brace and comma that is in no list or string. A json.Decoder takes
// a microsecond for each member, and there is one for each node.
type memberCutter struct {
	scanned, depth  int
	quoted, escaped bool
}

// cut is a bufio.SplitFunc.
func (c *memberCutter) cut(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	for i := c.scanned; i < len(data); i++ {
		switch b := data[i]; {
		case c.escaped:
			c.escaped = false
		case c.quoted:
			c.escaped, c.quoted = b == '\\', b != '"'
		case b == '"':
			c.quoted = true
		case b == '[':
			c.depth++
		case b == ']':
			c.depth--
		case c.depth <= 0 && (b == ',' || b == '{' || b == '}'):
			c.scanned = 0
			return i + 1, data[:i+1], nil
		}
	}
	if c.scanned = len(data); !atEOF {
		return 0, nil, nil
	}
	return 0, data, bufio.ErrFinalToken
}
