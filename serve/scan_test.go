package serve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// sameAsByTokens reads a text as each type that scans, and as each form of request, with and without scanning.
func sameAsByTokens(t *testing.T, text string) {
	t.Helper()
	for _, opts := range [][]json.Options{nil, {strictly}} {
		for _, compare := range []func(*testing.T, string, []json.Options){
			readBothWays[tensor], readBothWays[ids], readBothWays[row],
			readBothWays[struct {
				SMILES      tensor         `json:"smiles"`
				Edges       ids            `json:"edges"`
				Inputs      []requestInput `json:"inputs"`
				Nodes       []plainNode    `json:"nodes"`
				Descriptors each[row]      `json:"descriptors"`
				Graphs      []plainGraph   `json:"graphs"`
			}],
		} {
			compare(t, text, opts)
		}
	}
}

func readBothWays[T any](t *testing.T, text string, opts []json.Options) {
	t.Helper()
	var got, want T
	gotErr, wantErr := decode([]byte(text), &got, opts...), reworded(json.Unmarshal([]byte(text), &want, opts...))
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Errorf("%q as %T: got the error %v, want %v", text, got, gotErr, wantErr)
	} else if gotErr == nil && !reflect.DeepEqual(got, want) {
		t.Errorf("%q: got %#v, want %#v", text, got, want)
	}
}

var usualLists = []string{
	`[]`, `[ [ ] ,[]]`, "[\n\t1,\r-0, 0.5 ]", `[[0,1],[2,-3]]`, `[[[[1]]]]`, `[1e3,-1.5E-7,0e+0,1e-999]`,
	`[0.10000000149011612,9007199254740993]`, `["","é","[C@H]",","]`, `[["a","b"],["c",1]]`,
}

func TestScanningTakesTheUsualLists(t *testing.T) {
	for _, list := range usualLists {
		if length := new(tensor).scan([]byte(list+`,"next":[1]}`), true); length != len(list) {
			t.Errorf("%s: scanned %d bytes", list, length)
		}
	}
	// By tokens, each string would be an allocation.
	body := []byte(`{"smiles": [` + strings.Repeat(`"CCO",`, 1000) + `"C"]}`)
	if allocations := testing.AllocsPerRun(5, func() { check(t, decode(body, new(map[string]tensor))) }); allocations > 100 {
		t.Errorf("decoding did not scan: it made %g allocations", allocations)
	}
}

func TestScanningChangesNoValueAndNoError(t *testing.T) {
	texts := slices.Concat(usualLists, []string{`[[[[[1]]]]]`, `[[1],[]]`, `[[],1]`, `[1e999]`, `["\u00e9\\"]`, `[null]`, `[0x1p3]`, `[1_0]`, `[Inf]`, `["\u1[23"]`, `["\ud83d[1234"]`})
	for _, r := range requests {
		if len(r.body) < 1000 {
			texts = append(texts, r.body)
		}
	}
	rng, marks := rand.New(rand.NewPCG(1, 2)), "[]{},:\"\\ \n\x00\xff\xc3-+.eE019"
	for _, text := range texts {
		sameAsByTokens(t, text)
		for range min(4*len(text), 60) {
			at := rng.IntN(len(text))
			sameAsByTokens(t, text[:at]+marks[rng.IntN(len(marks)):][:rng.IntN(2)]+text[at+rng.IntN(2):])
		}
	}
}

func TestScanningReadsNumbersAsJSONDefinesThem(t *testing.T) {
	spellings := []string{""}
	for i := 0; len(spellings[i]) < 5; i++ {
		for _, mark := range "01-+.e" {
			spellings = append(spellings, spellings[i]+string(mark))
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		spellings = append(spellings, strconv.FormatFloat(rng.NormFloat64()*math.Pow10(rng.IntN(20)-10), "fe"[rng.IntN(2)], rng.IntN(20)-1, 64))
	}
	for _, number := range spellings {
		readBothWays[tensor](t, "["+number+"]", nil)
	}
	if x, _ := leadingNumber([]byte("-0")); !math.Signbit(x) {
		t.Error("-0 lost its sign")
	}
}
