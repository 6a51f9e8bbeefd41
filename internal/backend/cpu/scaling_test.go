package cpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// job is the times of a job's tasks, and of the serial code before it.
type job struct {
	before time.Duration
	tasks  []time.Duration
}

// finish returns when the job would end if each task went to the first worker that is free.
func (j job) finish(workers int) time.Duration {
	busy := make([]time.Duration, workers)
	for _, task := range j.tasks {
		busy[slices.Index(busy, slices.Min(busy))] += task
	}
	return slices.Max(busy)
}

type step struct {
	jobs     []job
	building time.Duration
}

// on returns the step's time on so many cores, one of which meanwhile builds the next batch.
func (s step) on(cores int) time.Duration {
	total := s.building / time.Duration(cores)
	for _, j := range s.jobs {
		total += j.before + j.finish(cores)
	}
	return max(total, s.building)
}

// stopwatch runs jobs on one thread. Over repeats of one step, it keeps the least time of each part.
type stopwatch struct {
	jobs []job
	next int
	last time.Time
}

func (s *stopwatch) lap(least *time.Duration) {
	now := time.Now()
	*least, s.last = min(*least, now.Sub(s.last)), now
}

func (s *stopwatch) each(tasks int, run func(worker, task int)) {
	if s.next == len(s.jobs) {
		s.jobs = append(s.jobs, job{math.MaxInt64, slices.Repeat([]time.Duration{math.MaxInt64}, tasks)})
	}
	j := &s.jobs[s.next]
	s.next++
	s.lap(&j.before)
	for task := range tasks {
		run(0, task)
		s.lap(&j.tasks[task])
	}
}

// timeStep times a training step that is cut for so many workers, and the building of its batch.
func timeStep(data *dataset.Dataset, config nn.Config, graphs []int32, workers int) step {
	var watch stopwatch
	device := cpu.NewWithoutHelpers(workers, watch.each)
	defer device.Close()
	network := nn.New(device, config, config.InitialWeights(0))
	learner, feed := nn.NewLearner(network, nn.BinaryCrossEntropy, 0.001), network.NewFeed(data.Graphs, fold.Exact, true)
	labels, building := make([]float32, len(graphs)), time.Duration(math.MaxInt64)
	for repeat := range uint64(5) {
		watch.next, watch.last = 0, time.Now()
		for batch := range feed.Batches(slices.Values([]nn.Order{{Graphs: graphs, Masks: repeat}})) {
			watch.lap(&building)
			learner.Step(batch, labels)
		}
	}
	return step{watch.jobs, building}
}

// BenchmarkScaling models a step on many cores, from the times of its tasks on one. It counts serial code, workers that
// a job leaves idle, work that they repeat, and the builder. It knows nothing of shared caches, memory or waking threads.
func BenchmarkScaling(b *testing.B) {
	data, err := dataset.Read(b.Context(), testenv.Data(b, "graphs/ogbg_molhiv"), dataset.Options{})
	if err != nil {
		b.Fatal(err)
	}
	graphs := data.Split.Train
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(graphs), func(i, j int) { graphs[i], graphs[j] = graphs[j], graphs[i] })
	for _, preset := range []string{"ogb", "cos-molhiv"} {
		settings, _ := model.Preset(preset)
		settings.Width = 256
		config := nn.Config{Architecture: settings.Architecture, Outputs: 1}
		config.Nodes, config.Edges = nn.Encodings(data.Graphs, graphs)
		alone := sync.OnceValue(func() step { return timeStep(data, config, graphs[:512], 1) })
		for _, cores := range []int{6, 12, 16} {
			b.Run(fmt.Sprint(preset, "/", cores), func(b *testing.B) {
				one := alone().on(1)
				var s step
				for b.Loop() {
					s = timeStep(data, config, graphs[:512], cores)
				}
				var serial, narrow time.Duration
				for _, j := range s.jobs {
					if serial += j.before; len(j.tasks) == 1 {
						serial += j.finish(1)
					} else if len(j.tasks) < cores {
						narrow += j.finish(1)
					}
				}
				for unit, part := range map[string]time.Duration{"%serial": serial, "%narrow": narrow, "%repeated": s.on(1) - one, "%builder": s.building} {
					b.ReportMetric(100*float64(part)/float64(one), unit)
				}
				b.ReportMetric(float64(s.on(cores)), "ns/op")
				b.ReportMetric(float64(one)/float64(s.on(cores)), "speedup")
			})
		}
	}
}
