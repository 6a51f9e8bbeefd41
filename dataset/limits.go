package dataset

import "math"

// These limits are listed in docs/data.md and docs/node-data.md.
const (
	maxLineBytes = 16 << 20
	maxColumns   = 1 << 16
	// maxMemberBytes bounds one member of a JSON object, such as the list of all training nodes.
	maxMemberBytes = 1 << 30
	// maxCount bounds the graphs, the nodes and the listed edges of a dataset.
	maxCount = math.MaxInt32 - 1
	// maxUnlisted bounds the nodes or graphs that exist only because a number
	// says so, with no row in any file. They cost memory that no file size limits.
	maxUnlisted = 1 << 22
	// maxExpanded bounds the cells of a matrix that a file gives in sparse form.
	maxExpanded = math.MaxInt32
)
