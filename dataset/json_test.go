package dataset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func membersOf(text string) (members []string, err error) {
	err = tree{"f": text}.folder().file("f").eachMember(func(key []byte, numbers []float64) error {
		members = append(members, fmt.Sprint(string(key), "=", numbers))
		return nil
	})
	return members, err
}

func TestJSONMembers(t *testing.T) {
	for text, want := range map[string]string{
		" {\r\n} \n": "",
		`{"a:,\"}[": 1.5, "\u00e9" : [ 1,2 ] ,"c":"3", "d": [], "e": true}`: `a:,"}[=[1.5] é=[1 2] c=[3] d=[] e=[1]`,
		`{"a": [` + strings.Repeat(" ", 200_000) + `7]}`:                    "a=[7]",
	} {
		got, err := membersOf(text)
		check(t, err)
		equal(t, "members", strings.Join(got, " "), want)
	}
	for text, want := range map[string]string{
		``: "must be a JSON object", `{"a": 1`: "cut off", `{"a": 1,`: "cut off", `{"a": [1, 2`: "cut off", `{"a": 1}{}`: "something follows",
		`{"a": 1,}`: "is not a name with", `{a: 1}`: `"a: 1" is not a name with`, `{"a": {"b": 1}}`: "is not a name with",
		`{"a": 1 "b": 2}`: "is not a name with", `{"a": [1 2]}`: "is not a name with", `{"a": null}`: `"a": `,
	} {
		_, err := membersOf(text)
		wantError(t, err, want)
	}
}

// FuzzJSONMembers holds the reader to encoding/json, on what either of them takes.
func FuzzJSONMembers(f *testing.F) {
	for _, seed := range []string{`{"0": [1, 2.5e3], "a\"\u0041,": [], "é": [-0]}`, `{"tr":[1],"va":2,"te":"3"} `, `{}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := membersOf(text)
		decoder := json.NewDecoder(strings.NewReader(text))
		if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid([]byte(text)) {
			// Byte order marks, and spaces that JSON does not know, are forgiven.
			if err == nil && len(bytes.TrimFunc([]byte(text), func(r rune) bool { return r < 0x80 && r != '\v' && r != '\f' })) == 0 {
				t.Fatalf("took %q as %q", text, got)
			}
			return
		}
		var want []string
		for decoder.More() {
			key, _ := decoder.Token()
			var value json.RawMessage
			var numbers []float64
			if decoder.Decode(&value) != nil || bytes.ContainsAny(value, "n") || json.Unmarshal(value, &numbers) != nil || json.Unmarshal(value, new([]float32)) != nil {
				return
			}
			want = append(want, fmt.Sprint(strings.TrimSpace(key.(string)), "=", numbers))
		}
		check(t, err)
		equal(t, "members", got, want)
	})
}
