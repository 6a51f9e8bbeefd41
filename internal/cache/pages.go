package cache

import (
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// regions lists every mapping, for Trim.
var regions struct {
	sync.Mutex
	all map[*byte]mmap.MMap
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
	return region, nil
}

func unmap(region mmap.MMap) {
	regions.Lock()
	defer regions.Unlock()
	delete(regions.all, &region[0])
	_ = region.Unmap()
}

// mostResident is how many bytes of mapped files Trim lets the process hold.
const mostResident = 512 << 20

// Trim keeps mapped data from filling the process's resident memory. A pass over data that may
// be larger than memory calls it every few megabytes. The pages stay valid, and in the system's cache.
func Trim() {
	regions.Lock()
	defer regions.Unlock()
	if len(regions.all) == 0 || residentFileBytes() <= mostResident {
		return
	}
	for _, region := range regions.all {
		release(region)
	}
}
