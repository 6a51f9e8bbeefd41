package screen

import (
	"bytes"
	"encoding/gob"
	"errors"

	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/rawbytes"
	"github.com/graphfold/graphfold/model"
)

// relay brings the ranks' parts of a file to rank 0, in their order. The ranks take the parts in turn.
type relay struct {
	ranks *ranks.Group
	use   func(part) error // on rank 0
	ended []bool           // the ranks that have no more
}

// part is the scores of some rows, and the lines that those begin on.
type part struct {
	Scores *model.Predictions
	Lines  []int
}

// parcel is a part as it is sent, since errors cannot be.
type parcel struct {
	Part   part
	Errors map[int]string
}

func newRelay(among *ranks.Group, use func(part) error) *relay {
	return &relay{among, use, make([]bool, among.Size())}
}

// pass takes this rank's next part.
func (r *relay) pass(p part) error {
	if !r.ranks.Leads() {
		return r.send(p)
	}
	if err := r.use(p); err != nil {
		return err
	}
	return r.collect()
}

// finish is called after this rank's last part. Rank 0 has the first of every round, so no other has more after that round.
func (r *relay) finish() error {
	if !r.ranks.Leads() {
		r.ranks.Send(0, rawbytes.Of([]int{0}))
		return nil
	}
	return r.collect()
}

func (r *relay) send(p part) error {
	scores := *p.Scores
	sent := parcel{part{&scores, p.Lines}, map[int]string{}}
	for row, err := range scores.Errors {
		if err != nil {
			sent.Errors[row] = err.Error()
		}
	}
	scores.Errors = nil
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(sent); err != nil {
		return err
	}
	r.ranks.Send(0, rawbytes.Of([]int{encoded.Len()}))
	r.ranks.Send(0, encoded.Bytes())
	return nil
}

// collect uses one part from each other rank that has one.
func (r *relay) collect() error {
	for from := 1; from < r.ranks.Size(); from++ {
		length := []int{0}
		if !r.ended[from] {
			r.ranks.Receive(from, rawbytes.Of(length))
		}
		if r.ended[from] = length[0] == 0; r.ended[from] {
			continue
		}
		encoded := make([]byte, length[0])
		r.ranks.Receive(from, encoded)
		var got parcel
		if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&got); err != nil {
			return err
		}
		got.Part.Scores.Errors = make([]error, len(got.Part.Lines))
		for row, text := range got.Errors {
			got.Part.Scores.Errors[row] = errors.New(text)
		}
		if err := r.use(got.Part); err != nil {
			return err
		}
	}
	return nil
}
