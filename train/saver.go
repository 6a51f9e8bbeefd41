package train

import (
	"sync"
	"time"

	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// saver writes checkpoints while later epochs run, so that training never waits for
// the disk. It rests after each, and then goes on to the newest.
type saver struct {
	path    string // empty to write nothing
	writing sync.WaitGroup
	ending  chan struct{}
	end     sync.Once

	mu      sync.Mutex
	busy    bool
	waiting *model.Checkpoint
	spare   []*model.Progress
	err     error
}

// saverRest spares the disk on a GPU, where an epoch may take less time than a write.
const saverRest = 2 * time.Second

// blank returns memory for an epoch's state, which no write is reading.
func (s *saver) blank() *model.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.spare) == 0 {
		return &model.Progress{Weights: nn.Weights{}}
	}
	progress := s.spare[0]
	s.spare = s.spare[1:]
	return progress
}

// save takes over progress, and returns the error of any earlier write.
func (s *saver) save(m model.Model, progress *model.Progress) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.path == "" {
		s.spare = append(s.spare, progress)
		return nil
	}
	if s.waiting != nil {
		s.spare = append(s.spare, s.waiting.Progress)
	}
	s.waiting = &model.Checkpoint{Model: &m, Progress: progress}
	if !s.busy {
		s.busy = true
		s.writing.Go(s.writeAll)
	}
	return s.err
}

func (s *saver) writeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.waiting != nil && s.err == nil {
		c := s.waiting
		s.waiting = nil
		s.mu.Unlock()
		err := c.Save(s.path)
		s.mu.Lock()
		s.spare, s.err = append(s.spare, c.Progress), err
		s.mu.Unlock()
		select {
		case <-time.After(saverRest):
		case <-s.ending:
		}
		s.mu.Lock()
	}
	s.busy = false
}

// finish waits until the newest checkpoint is written.
func (s *saver) finish() error {
	s.end.Do(func() { close(s.ending) })
	s.writing.Wait()
	return s.err
}
