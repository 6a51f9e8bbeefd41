package loadtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/graphfold/graphfold/internal/atomicfile"
)

// SoakFlags are those that a soaked server needs: a queue that a burst overflows, and little patience with slow clients.
var SoakFlags = []string{"--max-queue", fmt.Sprint(2 * LargeItems), "--client-timeout", "2s", "--timeout", "30s", "--max-body", "1MiB"}

// Soak keeps a server busy with good requests while it is reloaded, misused and overloaded, and then stops it under that load.
type Soak struct {
	Server   *Process
	Subjects []*Subject
	// Duration is the least time. It goes on until it has seen all that Tally counts, or for a minute more.
	Duration time.Duration
	Pause    time.Duration // between a steady client's requests
	Period   time.Duration // between reloads, and between bursts

	lock     sync.Mutex
	tally    Tally
	failures []error
}

// Tally counts what happened.
type Tally struct {
	Right                    [2]int // answers, from each version
	Refused                  int    // with 429
	GoodReloads, BadReloads  int
	BadBodies                int
	Slow, Stalled, Abandoned int
	Drained                  int // steady clients that got their last answer
	Failures                 int
}

const (
	steadyClients = 4 // for each subject
	burstClients  = 24
)

func (s *Soak) count(counter *int, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if err == nil {
		*counter++
	} else if s.tally.Failures++; len(s.failures) < 10 {
		s.failures = append(s.failures, err)
	}
}

func (s *Soak) sawAll() bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	t := s.tally
	return min(t.Right[0], t.Right[1], t.Refused, t.GoodReloads, t.BadReloads, t.BadBodies, t.Slow, t.Stalled, t.Abandoned) > 0
}

// Run fails for a wrong answer, a request that got none, or a kind of trouble that never occurred.
func (s *Soak) Run() (Tally, error) {
	ctx, calm := context.WithCancel(context.Background())
	var steady, trouble sync.WaitGroup
	repeat := func(period time.Duration, act func(round int)) {
		trouble.Go(func() {
			for round := 0; ctx.Err() == nil; round++ {
				act(round)
				select {
				case <-time.After(period):
				case <-ctx.Done():
				}
			}
		})
	}
	repeat(s.Period, s.reload)
	for _, subject := range s.Subjects {
		for range steadyClients {
			steady.Go(func() { s.askSteadily(ctx, subject) })
		}
		repeat(s.Period, func(int) { s.burst(subject) })
		repeat(s.Period/20, func(round int) { s.sendBadBody(subject, round) })
		repeat(s.Period/4, func(int) { s.sendSlowly(subject) })
		repeat(s.Period/4, func(int) { s.abandon(subject) })
		repeat(0, func(round int) { s.stall(subject, round) })
	}
	for start := time.Now(); time.Since(start) < s.Duration || !s.sawAll() && time.Since(start) < s.Duration+patience; {
		time.Sleep(50 * time.Millisecond)
	}
	calm()
	trouble.Wait()
	stopped := s.Server.Stop()
	steady.Wait()
	if !s.sawAll() {
		s.failures = append(s.failures, errors.New("some kind of trouble never occurred"))
	}
	return s.tally, errors.Join(append(s.failures, stopped, s.Server.Finish())...)
}

// judge counts the response to a good request.
func (s *Soak) judge(subject *Subject, q *question, status int, body []byte, err error) {
	if err != nil {
		s.count(nil, fmt.Errorf("%s: a request was dropped: %w", subject.url, err))
		return
	} else if status == http.StatusTooManyRequests {
		s.count(&s.tally.Refused, nil)
		return
	}
	version := -1
	off := distance(body, func(name string) []float64 {
		if version = slices.Index(subject.versions[:], name); version < 0 {
			return nil
		}
		return q.want[version]
	})
	if status != http.StatusOK || off > tolerance {
		s.count(nil, fmt.Errorf("%s: %.300s got status %d and %.300s, which is off by %g", subject.url, q.body, status, body, off))
		return
	}
	s.count(&s.tally.Right[version], nil)
}

func (s *Subject) draw() *question { return &s.singles[rand.IntN(len(s.singles))] }

// askSteadily goes on until the server closes its connection, which it must announce in an answer.
func (s *Soak) askSteadily(stopping context.Context, subject *Subject) {
	for c := (Client{Address: s.Server.Address}); ; time.Sleep(s.Pause) {
		q := subject.draw()
		status, body, err := c.exchange(q.request)
		if s.judge(subject, q, status, body, err); c.conn == nil && stopping.Err() != nil {
			s.count(&s.tally.Drained, err)
			return
		}
	}
}

func (s *Soak) burst(subject *Subject) {
	var clients sync.WaitGroup
	for range burstClients {
		clients.Go(func() {
			c := Client{Address: s.Server.Address}
			defer c.Close()
			status, body, err := c.exchange(subject.large.request)
			s.judge(subject, &subject.large, status, body, err)
		})
	}
	clients.Wait()
}

// reload takes turns with the second version, a file that is cut short, the first, and one with a changed byte.
// It then checks that the last good one answers.
func (s *Soak) reload(round int) {
	version, counter := 1-round/2%2, []*int{&s.tally.GoodReloads, &s.tally.BadReloads}[round%2]
	var err error
	for _, subject := range s.Subjects {
		file := bytes.Clone(subject.files[version])
		switch round % 4 {
		case 1:
			file = file[:len(file)/2]
		case 3:
			file[len(file)-1] ^= 1
		}
		err = errors.Join(err, atomicfile.Write(subject.Path, func(w io.Writer) error {
			_, err := w.Write(file)
			return err
		}))
	}
	err = errors.Join(err, s.Server.Reload())
	for _, subject := range s.Subjects {
		c := Client{Address: s.Server.Address}
		status, body, failed := c.exchange(subject.draw().request)
		if c.Close(); status != http.StatusTooManyRequests && !bytes.Contains(body, []byte(subject.versions[version])) {
			err = errors.Join(err, failed, fmt.Errorf("after reload %d, got %.300s, want version %s", round, body, subject.versions[version]))
		}
	}
	s.count(counter, err)
}

func (s *Soak) sendBadBody(subject *Subject, round int) {
	good := subject.draw().body
	c, request := Client{Address: s.Server.Address}, Post(subject.url, [][]byte{
		good[:rand.IntN(len(good))],
		bytes.Replace(good, []byte(`"shape":[1`), []byte(`"shape":[2`), 1),
		bytes.Replace(good, []byte(`"data":[`), []byte(`"data":[null,`), 1),
		bytes.Replace(good, []byte(`"name":"`), []byte("\"name\":\"\xff"), 1),
		bytes.Repeat([]byte("["), 100_000),
		nil,
	}[round%6])
	defer c.Close()
	want := http.StatusBadRequest
	if round%6 == 5 {
		request, want = bytes.Replace(request, []byte("Length: 0"), []byte("Length: 9999999999"), 1), http.StatusRequestEntityTooLarge
	}
	status, body, err := c.exchange(request)
	if status == http.StatusTooManyRequests {
		return
	} else if err == nil && (status != want || !bytes.HasPrefix(body, []byte(`{"error":`))) {
		err = fmt.Errorf("%.300q got status %d and %.300s", request, status, body)
	}
	s.count(&s.tally.BadBodies, err)
}

// sendSlowly sends a good request in pieces, and is late to read the answer.
func (s *Soak) sendSlowly(subject *Subject) {
	c, q := Client{Address: s.Server.Address}, subject.draw()
	defer c.Close()
	for piece := range slices.Chunk(q.request, len(q.request)/8+1) {
		if err := c.write(piece); err != nil {
			s.count(nil, err)
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	status, body, err := c.read()
	s.judge(subject, q, status, body, err)
	s.count(&s.tally.Slow, err)
}

// stall stops within the headers or within the body, and waits for the server to hang up.
func (s *Soak) stall(subject *Subject, round int) {
	c, request := Client{Address: s.Server.Address}, subject.large.request
	defer c.Close()
	err := c.write(request[:[]int{20, len(request) - 5}[round%2]])
	if err == nil {
		_, err = io.Copy(io.Discard, c.reader)
	}
	s.count(&s.tally.Stalled, err)
}

// abandon hangs up while its request is queued or computed, beside those of others.
func (s *Soak) abandon(subject *Subject) {
	for _, request := range [][]byte{subject.draw().request, subject.large.request} {
		c := Client{Address: s.Server.Address}
		err := c.write(request)
		time.Sleep(rand.N(2 * time.Millisecond))
		c.Close()
		s.count(&s.tally.Abandoned, err)
	}
}
