package cache

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// These limits are listed in docs/large-data.md.
const (
	mostBytes  = 32e9
	mostUnused = 30 * 24 * time.Hour
	// mostBuilding is the age at which a build counts as abandoned, where no lock can tell.
	mostBuilding = 24 * time.Hour
)

// ownName spares whatever else a person keeps in the folder.
var ownName = regexp.MustCompile(`^([0-9a-f]{32})(\.lock|\.[0-9a-f]{32}\.(cache|[a-z]+\d\.memo)|\.\d+\.partial)$`)

// holding is the files of one source.
type holding struct {
	files []fs.FileInfo // all but the lock
	bytes int64
	used  time.Time
}

func (p *place) markUsed() { _ = os.Chtimes(p.lock(p.key), time.Time{}, time.Now()) }

func (p *place) isCurrent(name string) bool { return strings.HasPrefix(name, p.key+"."+p.stamp) }

// files lists the folder by key.
func (p *place) files() map[string]holding {
	all := map[string]holding{}
	entries, _ := os.ReadDir(p.folder)
	for _, entry := range entries {
		name := ownName.FindStringSubmatch(entry.Name())
		info, err := entry.Info()
		if name == nil || err != nil {
			continue
		}
		h := all[name[1]]
		if name[2] != lockSuffix {
			h.files, h.bytes = append(h.files, info), h.bytes+info.Size()
		}
		if info.ModTime().After(h.used) {
			h.used = info.ModTime()
		}
		all[name[1]] = h
	}
	return all
}

// sweep removes what killed runs left, and the entries that were used longest ago.
func (p *place) sweep() {
	all := p.files()
	total := all[p.key].bytes
	for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return all[b].used.Compare(all[a].used) }) {
		h := all[key]
		keep := p.isCurrent
		if key != p.key && total+h.bytes <= mostBytes && time.Since(h.used) <= mostUnused {
			total, keep = total+h.bytes, func(name string) bool { return filepath.Ext(name) != partialSuffix }
		}
		if len(h.files) > 0 && !slices.ContainsFunc(h.files, func(f fs.FileInfo) bool { return !keep(f.Name()) }) {
			continue
		}
		lock, err := tryLock(p.lock(key), os.O_CREATE)
		if lock == nil && err == nil {
			continue // it is being built
		}
		if left := p.tidy(h, keep, lock != nil); left == 0 {
			removeLocked(p.lock(key), lock)
		} else if lock != nil {
			_ = lock.Unlock()
		}
	}
}

// tidy removes the files that are neither to be kept nor in use, and counts the others. Locked says that nobody is building.
func (p *place) tidy(h holding, keep func(name string) bool, locked bool) (left int) {
	for _, file := range h.files {
		path := filepath.Join(p.folder, file.Name())
		switch {
		case keep(file.Name()):
		case !file.IsDir():
			if lock, err := tryLock(path, 0); lock != nil || err != nil {
				removeLocked(path, lock)
			}
		case locked || time.Since(file.ModTime()) > mostBuilding:
			_ = os.RemoveAll(path)
		}
		if _, err := os.Lstat(path); err == nil {
			left++
		}
	}
	return left
}
