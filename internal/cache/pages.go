package cache

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
)

// regions lists every mapping, for Trim.
var regions struct {
	sync.Mutex
	all   map[*byte]mmap.MMap
	bytes atomic.Int64
}

func mapFile(file *os.File) (mmap.MMap, error) {
	region, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	regions.Lock()
	defer regions.Unlock()
	if regions.all == nil {
		regions.all = map[*byte]mmap.MMap{}
	}
	regions.all[&region[0]] = region
	regions.bytes.Add(int64(len(region)))
	return region, nil
}

func unmap(region mmap.MMap) {
	regions.Lock()
	defer regions.Unlock()
	delete(regions.all, &region[0])
	regions.bytes.Add(-int64(len(region)))
	_ = region.Unmap()
}

// Resident is the bytes of mapped files that Trim lets the process hold, unless Allow adds to it.
const Resident = 256 << 20

var allowed atomic.Int64

// Allow lets the process hold more, for data that is read again and again, until it is called with the negative.
func Allow(bytes int) { allowed.Add(int64(bytes)) }

// Mapped returns the bytes of all mapped files.
func Mapped() int { return int(regions.bytes.Load()) }

// Trim keeps mapped data from filling the process's resident memory. The pages stay valid, and in the system's cache.
// One read may map 2 MB, so a pass calls it after a few scattered reads, or a few megabytes. It takes microseconds.
func Trim() {
	most := Resident + int(allowed.Load())
	if Mapped() <= most || residentFileBytes() <= most {
		return
	}
	regions.Lock()
	defer regions.Unlock()
	for _, region := range regions.all {
		release(region)
	}
}
