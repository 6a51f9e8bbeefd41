package train

import (
	"sync"

	"github.com/graphfold/graphfold/model"
)

// saver writes a checkpoint while the next epoch runs, so that training does not wait for the disk.
type saver struct {
	writing sync.WaitGroup
	err     error
}

func (s *saver) start(c model.Checkpoint, path string) { s.writing.Go(func() { s.err = c.Save(path) }) }

// wait returns the last write's error, once.
func (s *saver) wait() (err error) {
	s.writing.Wait()
	err, s.err = s.err, nil
	return err
}
