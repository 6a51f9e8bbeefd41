package train

import (
	"sync"
	"time"

	"github.com/graphfold/graphfold/model"
)

// saverRest spares the disk on a GPU, where an epoch may take less time than a write.
const saverRest = 2 * time.Second

// saver writes a checkpoint while the next epoch runs. It rests after each, and then goes on to the newest.
type saver struct {
	path    string // empty to write nothing
	ranks   model.Ranks
	writing sync.WaitGroup
	ending  chan struct{}
	end     sync.Once

	mu            sync.Mutex // held during a write
	state         model.Checkpoint
	unsaved, busy bool
	err           error
}

// update lets change alter the state, and has it saved unless that fails.
func (s *saver) update(change func(*model.Progress) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err = s.ranks.LeadersError(s.err); s.err != nil {
		return s.err
	}
	s.unsaved = false // it is torn until change ends well
	if err := change(s.state.Progress); err != nil {
		return err
	}
	if s.unsaved = s.path != ""; s.unsaved && !s.busy {
		s.busy = true
		s.writing.Go(func() {
			for s.write() {
				select {
				case <-time.After(saverRest):
				case <-s.ending:
				}
			}
		})
	}
	return nil
}

func (s *saver) write() (wrote bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy, s.unsaved = s.unsaved, false; s.busy {
		s.err = s.state.Save(s.path)
	}
	return s.busy
}

// finish waits until the newest checkpoint is written.
func (s *saver) finish() error {
	s.end.Do(func() { close(s.ending) })
	s.writing.Wait()
	return s.err
}
