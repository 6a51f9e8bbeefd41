package chem_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/internal/testenv"
)

var (
	cacheDir = flag.String("cache", "", "keep RDKit's answers in this folder")
	shown    = flag.Int("show", 5, "list at most so many differences in each comparison")
)

// answer is what testdata/oracle.py says of one molecule. It has no atoms if RDKit rejects it.
type answer struct {
	Text                       string
	AtomCodes, BondCodes, Ends []int32 `json:",omitzero"`
	Canonical, Scaffold        *string `json:",omitempty"`
}

func (a *answer) accepted() bool { return len(a.AtomCodes) > 0 }

func askRDKit(t *testing.T, spelling string, texts []string) []answer {
	t.Helper()
	python := testenv.Python(t)
	var answers []answer
	for chunk := range slices.Chunk(texts, 10_000) {
		var input bytes.Buffer
		for _, text := range chunk {
			check(t, json.NewEncoder(&input).Encode(text))
		}
		cached := filepath.Join(*cacheDir, fmt.Sprintf("%s-%x", spelling, sha256.Sum256(input.Bytes())))
		output, err := os.ReadFile(cached)
		if err != nil {
			cmd := exec.Command(python, "-B", "testdata/oracle.py", spelling)
			cmd.Stdin, cmd.Stderr = &input, os.Stderr
			output, err = cmd.Output()
			check(t, err)
			if *cacheDir != "" {
				check(t, os.WriteFile(cached, output, 0o600))
			}
		}
		answers = append(answers, decodeAnswers(t, output)...)
	}
	if len(answers) != len(texts) {
		t.Fatalf("RDKit gave %d answers for %d molecules", len(answers), len(texts))
	}
	return answers
}

func decodeAnswers(tb testing.TB, text []byte) (answers []answer) {
	tb.Helper()
	for line := range bytes.Lines(text) {
		answers = append(answers, answer{})
		check(tb, json.Unmarshal(line, &answers[len(answers)-1]))
	}
	return answers
}

// difference says how our reading of a text differs from RDKit's, or is empty.
func difference(p *chem.Parser, want *answer) string {
	m, err := parse(p, want.Text)
	switch {
	case err != nil && want.accepted():
		return "only RDKit accepts it: " + err.Error()
	case err != nil:
		return ""
	case !want.accepted():
		return "only RDKit rejects it"
	}
	var g chem.Graph
	chem.OGB.Featurise(&g, m)
	for _, part := range []struct {
		name      string
		width     int
		got, want []int32
	}{{"ends of bond", 2, g.Ends, want.Ends}, {"atom", 9, g.AtomCodes, want.AtomCodes}, {"bond", 3, g.BondCodes, want.BondCodes}} {
		if len(part.got) != len(part.want) {
			return fmt.Sprintf("%d atoms, want %d", g.Atoms, len(want.AtomCodes)/9)
		}
		for at := 0; at < len(part.got); at += part.width {
			if got, want := part.got[at:at+part.width], part.want[at:at+part.width]; !slices.Equal(got, want) {
				return fmt.Sprintf("%s %d is %v, want %v", part.name, at/part.width, got, want)
			}
		}
	}
	return ""
}

// tally counts differences, and lists the first few.
type tally struct {
	t           *testing.T
	all, differ int
}

func (c *tally) add(difference, text string) {
	c.t.Helper()
	if c.all++; difference != "" {
		if c.differ++; c.differ <= *shown {
			c.t.Logf("%s: %s", difference, strings.ReplaceAll(text, "\n", `\n`))
		}
	}
}

func (c *tally) requireAtMost(share float64, what string) {
	c.t.Helper()
	c.t.Logf("%s: %d of %d differ", what, c.differ, c.all)
	if c.all == 0 || float64(c.differ) > share*float64(c.all) {
		c.t.Errorf("%s: at most %g%% may differ", what, 100*share)
	}
}

// compareFeatures counts a molecule that only one side accepts as a difference.
func compareFeatures(t *testing.T, what string, answers []answer, share float64) {
	t.Helper()
	var p chem.Parser
	features, rejected := tally{t: t}, 0
	for i := range answers {
		if want := &answers[i]; want.Text != "" {
			features.add(difference(&p, want), want.Text)
			if !want.accepted() {
				rejected++
			}
		}
	}
	features.requireAtMost(share, fmt.Sprintf("ogb features, %s (RDKit rejects %d)", what, rejected))
}
