package train

import (
	"os"
	"regexp"
	"strconv"
)

// Only Linux has these files.

// peakResidentBytes returns the most that the process has held, as in reading the data, or 0.
func peakResidentBytes() int { return numberIn("/proc/self/status", `VmHWM:\s*(\d+) kB`) << 10 }

// hostBytes returns the memory of the machine, or of the container if that has less.
func hostBytes() int {
	const assumed = 8 << 30
	bytes := numberIn("/proc/meminfo", `MemTotal:\s*(\d+) kB`) << 10
	if bytes == 0 {
		return assumed
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		if limit := numberIn(path, `(\d+)`); limit > 0 {
			bytes = min(bytes, limit)
		}
	}
	return bytes
}

func numberIn(path, pattern string) (number int) {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		number, _ = strconv.Atoi(string(match[1]))
	}
	return number
}
