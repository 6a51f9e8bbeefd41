package cache

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// Source is an input, and how it is read. The cache keeps one entry for each Path and Options.
type Source struct {
	Path string // as the user gave it
	// Files lists all that the reader may open, present or not. A folder stands for the files directly in it.
	Files []string
	// Options tells readers and their settings apart by its %#v, so it must hold no pointer.
	Options any
	// Small is the bytes in Files below which parsing is too quick to be worth a cache.
	Small int64
}

func (s Source) small() (int64, error) {
	text := os.Getenv(SmallVariable)
	if text == "" {
		return s.Small, nil
	}
	bytes, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s must be a number of bytes, not %q", SmallVariable, text)
	}
	return bytes, nil
}

// key includes the user, as entries are private and a folder may be shared.
func (s Source) key() string {
	path, _ := filepath.Abs(s.Path)
	return hash(fmt.Sprintf("%d %q %#v", os.Getuid(), path, s.Options))
}

func hash(text string) string { return fmt.Sprintf("%x", xxh3.HashString128(text).Bytes()) }

// state is what the file system says of a source's files.
type state struct {
	facts  []byte
	bytes  int64
	newest time.Time
}

func (s *state) stamp() string { return hash(program() + string(s.facts)) }

// look fails for a source that cannot be read twice, such as a pipe.
func (s Source) look() (now state, ok bool) {
	for _, path := range s.Files {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			now.facts = append(now.facts, "absent\n"...)
		case info.Mode().IsRegular():
			now.add(path, info)
		case !info.IsDir() || now.addFolder(path) != nil:
			return now, false
		}
	}
	return now, now.bytes > 0
}

func (s *state) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(path); { // unlike the entry, it follows symbolic links
		case err != nil || info.IsDir() || entry.Name()[0] == '.':
		case info.Mode().IsRegular():
			s.add(path, info)
		default:
			return fs.ErrInvalid
		}
	}
	return err
}

func (s *state) add(path string, info fs.FileInfo) {
	path, _ = filepath.Abs(path)
	inode, changed := identity(path, info)
	s.facts = fmt.Appendf(s.facts, "%q %d %d %d %d\n", path, info.Size(), info.ModTime().UnixNano(), inode, changed.UnixNano())
	if s.bytes += info.Size(); changed.After(s.newest) {
		s.newest = changed
	}
}

// settle waits for the file system's clock to tick, since a second write within one tick would leave no trace.
func (s *state) settle() {
	tick := 20 * time.Millisecond
	if s.newest.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	time.Sleep(min(tick, tick-time.Since(s.newest)))
}

// program identifies this build by its content, which is the same on every machine of a job. It is empty if that cannot be read.
var program = sync.OnceValue(func() string {
	file, err := os.Open("/proc/self/exe") // which still is this program after an upgrade
	if err != nil {
		path, _ := os.Executable()
		if file, err = os.Open(path); err != nil {
			return ""
		}
	}
	defer file.Close()
	h := xxh3.New()
	if _, err := io.Copy(h, file); err != nil {
		return ""
	}
	return fmt.Sprint(h.Sum128())
})
