package train

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
)

// Only Linux has these files.

// peakResidentBytes returns the most that the process has held, as in reading the data, or 0.
func peakResidentBytes() int { return numberIn("/proc/self/status", `VmHWM:\s*(\d+) kB`) << 10 }

// hostBytes returns this rank's share of the memory of the machine, or of the container if that has less.
func (o Options) hostBytes() int {
	const assumed = 8 << 30
	machine := cmp.Or(numberIn("/proc/meminfo", `MemTotal:\s*(\d+) kB`)<<10, assumed) / len(o.Ranks.OnHost())
	return min(machine, cmp.Or(o.Container, machine))
}

func numberIn(path, pattern string) (number int) {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		number, _ = strconv.Atoi(string(match[1]))
	}
	return number
}
