package model

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

// Number is a figure that may be undefined: NaN in Go, and null in JSON.
type Number float64

// Undefined returns the Number that is none.
func Undefined() Number { return Number(math.NaN()) }

// Defined reports whether n is finite.
func (n Number) Defined() bool { return n-n == 0 }

func (n Number) String() string {
	if !n.Defined() {
		return "undefined"
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.4g", float64(n)), ".")
}

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Undefined()
	return json.Unmarshal(text, (*float64)(n))
}
