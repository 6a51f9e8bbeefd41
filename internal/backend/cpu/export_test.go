package cpu

// NewWithoutHelpers returns a backend that cuts its jobs for so many workers, and hands each job to instead.
func NewWithoutHelpers(workers int, instead func(tasks int, run func(worker, task int))) *Backend {
	b := New(1)
	b.team.size, b.team.instead = workers, instead
	return b
}
