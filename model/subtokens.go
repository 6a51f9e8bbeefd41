package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
)

// The sizes of OGB's baselines for ogbg-code2.
const (
	maxVocabulary = 5000
	positions     = 5
)

// Two classes follow those of the vocabulary. The first also names a syntax tree's rare attributes.
const (
	unknownName = "__UNK__"
	endName     = "__EOS__"
)

func (t Task) unknownClass() int { return len(t.Vocabulary) }
func (t Task) endClass() int     { return len(t.Vocabulary) + 1 }

// commonestWords returns the graphs' commonest sub-tokens. Ties go to the first seen.
func commonestWords(labels dataset.Labels, graphs []int32) []string {
	var words []string
	counts := map[string]int{}
	for _, g := range graphs {
		for _, word := range labels.WordsOf(int(g)) {
			if counts[word]++; counts[word] == 1 && word != unknownName && word != endName {
				words = append(words, word)
			}
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return slices.Clone(words[:min(len(words), maxVocabulary)])
}

// spell returns each label's class at each position: it is cut short, or padded with the end.
func (t Task) spell(labels [][]string) []float32 {
	classOf := make(map[string]int, len(t.Vocabulary))
	for class, word := range t.Vocabulary {
		classOf[word] = class
	}
	classes := slices.Repeat([]float32{float32(t.endClass())}, len(labels)*t.Positions)
	for i, words := range labels {
		for position, word := range words[:min(len(words), t.Positions)] {
			class, known := classOf[word]
			if !known {
				class = t.unknownClass()
			}
			classes[i*t.Positions+position] = float32(class)
		}
	}
	return classes
}

// words returns the sub-tokens of the classes before the first end.
func (t Task) words(classes []float64) (words []string) {
	for _, class := range classes {
		switch int(class) {
		case t.endClass():
			return words
		case t.unknownClass():
			words = append(words, unknownName)
		default:
			words = append(words, t.Vocabulary[int(class)])
		}
	}
	return words
}

// scoreWords holds the answers to the whole labels, with the sub-tokens that the model has no way to say.
func (t Truth) scoreWords(a Answers) metric.Result {
	score := math.NaN()
	if !slices.ContainsFunc(a.values, math.IsNaN) {
		predicted, actual := make([][]string, len(a.graphs)), make([][]string, len(a.graphs))
		for i, g := range a.graphs {
			predicted[i], actual[i] = t.task.words(a.row(i)), t.words[int(t.values[g])]
		}
		score = metric.MeanF1(predicted, actual)
	}
	return metric.Result{Mean: score, PerTarget: []float64{score}}
}
