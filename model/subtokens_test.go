package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/nn"
)

// named returns a task and the truth for graphs with the given labels.
func named(t *testing.T, training []int32, names ...string) (Task, Truth) {
	t.Helper()
	labels := dataset.Labels{Names: []string{"label"}, Kind: dataset.Subtokens}
	for i, name := range names {
		labels.Values, labels.Words = append(labels.Values, float64(i)), append(labels.Words, strings.Fields(name))
	}
	task, err := ChooseTask(&dataset.Dataset{}, labels, training, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	truth, err := task.Truth(labels)
	if err != nil {
		t.Fatal(err)
	}
	return task, truth
}

func TestSubtokensAreSpelledAndScoredAsOGBDoes(t *testing.T) {
	task, truth := named(t, []int32{2, 0}, "a get b c d e get", "secret get secret secret", "z d __EOS__")
	if want := []string{"d", "get", "z", "a", "b", "c", "e"}; !slices.Equal(task.Vocabulary, want) {
		t.Fatalf("the vocabulary is %q, want %q", task.Vocabulary, want)
	}
	const unknown, end = 7, 8
	if got, want := truth.AppendLabels(nil, []int32{1, 0}), []float32{unknown, 1, unknown, unknown, end, 3, 1, 4, 5, 0}; !slices.Equal(got, want) {
		t.Errorf("the classes are %v, want %v", got, want)
	}

	outputs := make([]float32, 3*task.Outputs())
	for i, class := range []int{3, 1, 4, 5, 0, unknown, 1, end, 0, 0, end, 2, 0, end, end} {
		outputs[i*(end+1)+class] = 1
	}
	// Five of six words; one of two, beside a wrong __UNK__; and none, since the end comes first.
	answers, want := Answers{graphs: []int32{0, 1, 2}, values: task.decode(outputs)}, (10./11+1./2+0)/3
	if got := truth.Score(answers).Mean; !(math.Abs(got-want) <= 1e-15) {
		t.Errorf("F1 is %g, want %g", got, want)
	}
	outputs[len(outputs)-1] = float32(math.Inf(1))
	if answers.values = task.decode(outputs); !math.IsNaN(truth.Score(answers).Mean) || answers.Overflow(&dataset.Dataset{}) == nil {
		t.Error("an overflow was scored")
	}
}

func manyNames(graphs int) []string {
	names := make([]string, graphs)
	for g := range names {
		names[g] = fmt.Sprintf("a%d b%[1]d c%[1]d d%[1]d e%[1]d f%[1]d g%[1]d common", g)
	}
	return names
}

func TestTheVocabularyKeepsTheCommonest(t *testing.T) {
	task, _ := named(t, graphtest.Rings(make([]int, 800)...).All(), manyNames(800)...)
	if v := task.Vocabulary; task.Outputs() != 5*5002 || v[0] != "common" || v[1] != "a0" || v[4999] != "a714" {
		t.Errorf("%d outputs, for a vocabulary from %q to %q", task.Outputs(), v[:2], v[len(v)-1])
	}
}

func TestAnswersInBlocksEqualThoseGivenAtOnce(t *testing.T) {
	set := graphtest.Random(rand.New(rand.NewPCG(1, 0)), 750)
	task, truth := named(t, set.All(), manyNames(set.Len())...)
	config := untrained(set).Network
	config.Outputs, config.Positions = task.Outputs(), task.Positions
	device := cpu.New(1)
	defer device.Close()
	network := nn.New(device, config, config.InitialWeights(1))
	runner := NewRunner(Ensemble{network}, set, fold.Off)
	out, err := runner.run(t.Context(), set.All())
	outputs := out.byMember[0]
	if err != nil || len(outputs) <= 2*MaxOutputs {
		t.Fatalf("%d outputs do not fill three blocks (%v)", len(outputs), err)
	}
	var progress [][2]int
	runner.OnChunk = func(done, total int) { progress = append(progress, [2]int{done, total}) }
	answers, loss, err := truth.AnswerWithLoss(t.Context(), runner, set.All())
	if err != nil || !slices.Equal(answers.values, task.decode(outputs)) || answers.rowsRatio != 1 {
		t.Errorf("the answers differ, or their share of rows, %g (%v)", answers.rowsRatio, err)
	}
	if want := network.MeanLoss(nn.CrossEntropy, outputs, nn.Labels{Values: truth.AppendLabels(nil, set.All())}); !(math.Abs(loss-want) <= 1e-5) {
		t.Errorf("the loss is %g, want %g", loss, want)
	}
	if want := [][2]int{{335, 750}, {670, 750}, {750, 750}}; !reflect.DeepEqual(progress, want) {
		t.Errorf("progress went %v, want %v", progress, want)
	}
}
