package serve

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/graphfold/graphfold/model"
)

// plainRequest holds the keys that every kind's plain form has.
type plainRequest struct {
	Probabilities bool `json:"probabilities"`
}

type plainResponse struct {
	Model       string     `json:"model"`
	Version     string     `json:"version"`
	Predictions []plainRow `json:"predictions"`
	notes
}

type plainRow struct {
	SMILES        *string `json:"smiles,omitzero"`
	ID            *string `json:"id,omitzero"`
	Prediction    any     `json:"prediction"`
	Probability   any     `json:"probability,omitzero"`
	Probabilities any     `json:"probabilities,omitzero"`
	Spread        any     `json:"spread,omitzero"`
	Error         string  `json:"error,omitzero"`
}

// readPlain is the form that a person can write.
func readPlain(d *deployment, _ http.Header, body []byte) (query, func(result) reply, error) {
	q, asked, err := d.readPlain(body)
	return q, func(r result) reply {
		response := plainResponse{Model: d.name, Version: d.version, Predictions: make([]plainRow, 0, len(r.errors)), notes: r.notes}
		smiles, ids := q.inputs[smilesInput].texts, q.inputs[idsInput].texts
		for i, remark := range r.outputs[errorOutput].texts {
			row := d.plainRow(r, i, asked.Probabilities)
			if row.Error = remark; smiles != nil {
				row.SMILES = &smiles[i]
			} else if ids != nil && !strings.HasPrefix(ids[i], anonymous) {
				row.ID = &ids[i]
			}
			response.Predictions = append(response.Predictions, row)
		}
		return reply{object: &response}
	}, err
}

func (l *outputLayout) plainRow(r result, i int, eachClass bool) (row plainRow) {
	numbers := func(output string, names []string) named {
		return named{names, r.outputs[output].numbers[i*len(names):][:len(names)]}
	}
	if r.errors[i] != nil {
		return row
	} else if words := r.outputs[predictionOutput].texts; words != nil {
		row.Prediction = words[i]
	} else {
		row.Prediction = numbers(predictionOutput, l.task.Targets)
	}
	_, ensemble := r.outputs[spreadOutput]
	if l.task.Kind != model.MultiClass {
		if ensemble {
			row.Spread = numbers(spreadOutput, l.task.Targets)
		}
		return row
	}
	all := numbers(probabilitiesOutput, l.classes)
	best := slices.Index(all.values, slices.Max(all.values))
	if row.Probability = number(all.values[best]); eachClass {
		row.Probabilities = all
	}
	if ensemble {
		row.Spread = number(numbers(spreadOutput, l.classes).values[best])
	}
	return row
}

// named is an object in the order of its names, or a lone number.
type named struct {
	names  []string
	values []float64
}

func (n named) MarshalJSONTo(enc *jsontext.Encoder) error {
	if len(n.values) == 1 {
		return number(n.values[0]).MarshalJSONTo(enc)
	}
	err := enc.WriteToken(jsontext.BeginObject)
	for i := 0; i < len(n.names) && err == nil; i++ {
		if err = enc.WriteToken(jsontext.String(n.names[i])); err == nil {
			err = number(n.values[i]).MarshalJSONTo(enc)
		}
	}
	if err != nil {
		return err
	}
	return enc.WriteToken(jsontext.EndObject)
}
