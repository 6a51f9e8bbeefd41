package serve

import (
	"cmp"
	"context"
	"strings"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/screen"
)

const (
	moleculeItems    = "molecules"
	smilesInput      = "smiles"
	descriptorsInput = "descriptors"
)

// molecules is the kind of a model that reads SMILES.
type molecules struct {
	model  *model.Model
	limits Limits
}

func (k molecules) describe() signature {
	s := signature{items: moleculeItems, inputs: []port{listPort(smilesInput, typeText)}, featureNames: k.model.Descriptors(), batches: true}
	if len(s.featureNames) > 0 {
		s.inputs = append(s.inputs, tablePort(descriptorsInput, typeFloat32, len(s.featureNames)))
	}
	return s
}

func (k molecules) readPlain(body []byte) (q query, _ plainRequest, err error) {
	request := struct {
		SMILES      tensor    `json:"smiles"`
		Descriptors each[row] `json:"descriptors"`
		plainRequest
	}{Descriptors: func(r *row) error {
		names := k.model.Descriptors()
		t, err := r.inOrder("descriptors", names, len(names))
		q.add(descriptorsInput, t)
		return err
	}}
	err = decode(body, &request, strictly)
	q.add(smilesInput, request.SMILES.orList())
	return q, request.plainRequest, err
}

func (k molecules) check(q query) (work int, err error) {
	smiles := q.inputs[smilesInput].texts
	for _, one := range smiles {
		work += writtenAtoms(one)
	}
	if len(k.model.Descriptors()) > 0 {
		err = q.requireRows(descriptorsInput, len(smiles), moleculeItems)
	}
	return work, cmp.Or(err, overLimit(work, "atoms", k.limits.Nodes, "--max-nodes"))
}

// writtenAtoms counts those of a valid SMILES without parsing it. One with too many is left for its own row's error.
func writtenAtoms(smiles string) (atoms int) {
	inBrackets := false
	for _, c := range []byte(smiles) {
		if c == '[' || !inBrackets && strings.IndexByte("BCNOPSFIbcnops*", c) >= 0 {
			atoms++
		}
		inBrackets = c == '[' || inBrackets && c != ']'
	}
	return min(atoms, chem.MaxAtoms)
}

func (k molecules) open(count int) (workers []worker, err error) {
	for range count {
		scorer, err := screen.Open(k.model, workerOptions)
		if err != nil {
			return workers, err
		}
		workers = append(workers, worker{close: scorer.Close, predict: func(ctx context.Context, q query) (*model.Predictions, error) {
			return scorer.Score(ctx, q.inputs[smilesInput].texts, q.inputs[descriptorsInput].float32s())
		}})
	}
	return workers, nil
}
