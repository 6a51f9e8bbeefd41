package model

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// truthOf poses a task on labels that are all for training.
func truthOf(t *testing.T, kind Kind, names []string, values ...float64) (Truth, []int32) {
	t.Helper()
	labels, all := dataset.Labels{Names: names, Values: values}, graph.Numbers(len(values)/len(names))
	task, err := ChooseTask(new(dataset.Dataset), labels, all, Settings{Task: kind})
	if err != nil {
		t.Fatal(err)
	}
	truth, err := task.Truth(labels)
	if err != nil {
		t.Fatal(err)
	}
	return truth, all
}

func lossOf(truth Truth, graphs []int32, outputs ...float32) float64 {
	device := cpu.New(1)
	defer device.Close()
	c := nn.Config{Architecture: nn.Architecture{Model: "gin", Layers: 1, Width: 8}.Completed(), Outputs: truth.task.Outputs()}
	return nn.New(device, c, c.InitialWeights(0)).MeanLoss(truth.task.Loss(), outputs, truth.Labels(nn.Labels{}, graphs))
}

func TestATargetOfOneClassIsUndefinedBesideItsBaseline(t *testing.T) {
	truth, all := truthOf(t, MultiLabel, []string{"a", "b"}, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0)
	part := truth.Report("test", Answers{graphs: all, values: []float64{.9, .1, .7, .1, .6, .1, .6, .1, .2, .1}})
	const want = "[{rocauc 0.7500 0.5000 [0.7500 undefined] [0.5000 undefined]} {ap 0.7500 0.4000 [0.7500 undefined] [0.4000 undefined]} " +
		"{accuracy 0.8000 0.8000 [0.6000 1.000] [0.6000 1.000]}]"
	if got := fmt.Sprint(part.Scores); got != want {
		t.Errorf("got %s", got)
	}
}

func TestARegressionIsScoredBesideTheMean(t *testing.T) {
	truth, all := truthOf(t, Regression, []string{"y"}, 1, 2, 6)
	// The errors are 1, 0 and 2, and those of the mean 2, 1 and 3.
	const want = "[{rmse 1.291 2.160 [1.291] [2.160]} {mae 1.000 2.000 [1.000] [2.000]} {r2 0.6429 0.000 [0.6429] [0.000]}]"
	if got := fmt.Sprint(truth.Report("test", Answers{graphs: all, values: []float64{2, 2, 4}}).Scores); got != want {
		t.Errorf("got %s", got)
	}
}

func TestMissingLabelsHaveNoLoss(t *testing.T) {
	nan := math.NaN()
	truth, all := truthOf(t, MultiLabel, []string{"a", "b"}, 1, nan, nan, 0, nan, nan)
	if got := lossOf(truth, all, make([]float32, 6)...); !(math.Abs(got-0.693147) < 1e-6) {
		t.Errorf("the loss is %g", got)
	}
}

func TestABoundHasNoErrorOnItsRightSide(t *testing.T) {
	truth, all := truthOf(t, Regression, []string{"y"}, 5, 8, 6.5, math.NaN())
	truth.task.Mean, truth.task.Deviation, truth.task.Metric = []float64{0}, []float64{1}, metric.RMSE
	truth, err := truth.Bounded(&molecules.Data{Bounds: []molecules.Bound{molecules.AtMost, molecules.AtLeast, molecules.Exact, molecules.Exact}})
	rmse, loss := truth.Score(Answers{graphs: all, values: []float64{4, 7, 6, 9}}).Mean, lossOf(truth, all, 4, 7, 6, 9)
	if err != nil || !(math.Abs(rmse*rmse-0.416667) < 1e-6) || !(math.Abs(loss-0.416667) < 1e-6) {
		t.Errorf("the squared error is %g, and the loss %g (%v)", rmse*rmse, loss, err)
	}
}

func TestBalancedClassesWeighTheSame(t *testing.T) {
	truth, all := truthOf(t, Binary, []string{"y"}, 0, 0, 0, 0, 1)
	truth, err := truth.Balanced(all)
	if got := truth.Labels(nn.Labels{}, all).Weights; err != nil || !slices.Equal(got, []float32{.625, .625, .625, .625, 2.5}) {
		t.Errorf("got %v (%v)", got, err)
	}
}

func TestMembersVoteByTheirProbabilities(t *testing.T) {
	task := Task{Kind: MultiClass, Targets: []string{"y"}, Classes: []float64{0, 1}}
	odds := func(p float64) []float32 { return []float32{0, float32(math.Log(p / (1 - p)))} }
	// The mean of the logits would choose the first class.
	class, spread := task.consensus([][]float32{odds(0.001), odds(0.8), odds(0.8)}, false)
	if class[0] != 1 || !(math.Abs(spread[0]-0.799*math.Sqrt2/3) < 1e-6) {
		t.Errorf("got class %v ± %v", class, spread)
	}
}

func TestFoldsGiveAMeanAndASampleDeviation(t *testing.T) {
	folds := []Part{{Score: 1}, {Score: Undefined()}, {Score: 2}, {Score: 6}}
	if got := SpreadOf(folds, func(p Part) Number { return p.Score }).String(); got != "3.000 ± 2.646" {
		t.Errorf("got %s", got)
	}
}
