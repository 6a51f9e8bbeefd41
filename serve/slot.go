package serve

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/model"
)

// slot is a model's name, and the version that answers to it now.
type slot struct {
	name, path string
	opts       *Options
	meters     *meters

	swapping sync.RWMutex
	current  *deployment // nil once the server is closed
}

// acquire returns the deployment in use, which lasts until its release. A version, if given, must be its own.
func (s *slot) acquire(version string) (*deployment, error) {
	s.swapping.RLock()
	defer s.swapping.RUnlock()
	if s.current == nil {
		return nil, refuse(http.StatusServiceUnavailable, "the server has stopped")
	} else if version != "" && version != s.current.version {
		return nil, refuse(http.StatusNotFound, "the model %q is at version %s, not %q", s.name, s.current.version, version)
	}
	s.current.users.Add(1)
	return s.current, nil
}

func (s *slot) replace(next *deployment) {
	s.swapping.Lock()
	old := s.current
	s.current = next
	s.swapping.Unlock()
	if old != nil {
		s.meters.loaded.DeleteLabelValues(old.version)
		old.retire()
	}
}

// load deploys the file, unless its version is the one in use. Calls must not overlap.
func (s *slot) load() (changed bool, err error) {
	start := time.Now()
	version, err := versionOf(s.path)
	if err != nil || s.current != nil && version == s.current.version {
		return false, err
	}
	m, k, err := readKind(s.path, s.opts.Limits)
	if err != nil {
		return false, err
	}
	if after, err := versionOf(s.path); err != nil || after != version {
		return false, fmt.Errorf("%s: it changed while it was being read", s.path)
	}
	d, err := s.deploy(m, k, version)
	if err != nil {
		return false, fmt.Errorf("%s: %w", s.path, err)
	}
	s.meters.loaded.WithLabelValues(version).SetToCurrentTime()
	s.opts.Logger.Info("loaded", "model", s.name, "version", version, "reads", d.items, "file", s.path, "seconds", time.Since(start).Seconds())
	s.replace(d)
	return true, nil
}

// versionOf hashes a file, so that replicas agree on a model's version.
func versionOf(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe would wait for a writer
		return "", fmt.Errorf("%s: it is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%016x", hash.Sum64()), err
}

func readKind(path string, limits Limits) (*model.Model, kind, error) {
	c, b, err := compress.LoadAny(path)
	m := c.Model
	switch {
	case err != nil:
		return nil, nil, err
	case b != nil:
		return m, &newNodes{m, b, limits}, nil
	case m.Nodes != nil:
		return nil, nil, fmt.Errorf("%s: a model for nodes needs its graph; make a bundle with graphfold compress, and serve that", path)
	}
	if _, err := m.Featuriser(); err == nil {
		return m, molecules{m, limits}, nil
	}
	return m, graphs{m, limits}, nil
}
