package serve

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// The objects of the Open Inference Protocol, version 2, with Triton's parameters for binary tensors.
type (
	inferenceRequest struct {
		ID         string `json:"id"`
		Parameters struct {
			settings
			Binary bool `json:"binary_data_output"`
		} `json:"parameters"`
		Inputs  each[requestInput]  `json:"inputs"`
		Outputs each[requestOutput] `json:"outputs"`
	}
	requestInput struct {
		Name       string     `json:"name"`
		Datatype   string     `json:"datatype"`
		Shape      tensor     `json:"shape"`
		Parameters binarySize `json:"parameters"`
		Data       tensor     `json:"data"`
	}
	requestOutput struct {
		Name       string `json:"name"`
		Parameters struct {
			Binary         *bool `json:"binary_data"`
			Classification int   `json:"classification"`
		} `json:"parameters"`
	}
	inferenceResponse struct {
		Model      string           `json:"model_name"`
		Version    string           `json:"model_version"`
		ID         string           `json:"id,omitzero"`
		Parameters notes            `json:"parameters,omitzero"`
		Outputs    []responseOutput `json:"outputs"`
	}
	responseOutput struct {
		port
		Parameters binarySize `json:"parameters,omitzero"`
		Data       *tensor    `json:"data,omitzero"`
	}
	binarySize struct {
		Bytes *int `json:"binary_data_size"`
	}
)

// jsonLengthHeader says where the JSON ends in a body with binary tensors.
const jsonLengthHeader = "Inference-Header-Content-Length"

// readInference is the protocol's form. Unknown keys pass, since other servers' extensions add them.
func readInference(d *deployment, header http.Header, body []byte) (query, func(result) reply, error) {
	var binary []byte
	if text := header.Get(jsonLengthHeader); text != "" {
		length, err := strconv.Atoi(text)
		if err != nil || length < 0 || length > len(body) {
			return query{}, nil, fmt.Errorf("%s is %q, and the body has %d bytes", jsonLengthHeader, text, len(body))
		} else if length == 0 { // Triton takes that only for a model with one input, of numbers or of one string
			return query{}, nil, fmt.Errorf("%s is 0, but this model takes no raw binary request; send the JSON before the tensors", jsonLengthHeader)
		}
		body, binary = body[:length], body[length:]
	}

	q := query{inputs: map[string]tensor{}}
	var wanted []requestOutput
	request := inferenceRequest{
		Inputs: func(in *requestInput) (err error) {
			if _, err := findPort(d.inputs, "input", in.Name); err != nil {
				return err
			} else if _, repeated := q.inputs[in.Name]; repeated {
				return fmt.Errorf("%q comes twice", in.Name)
			}
			q.inputs[in.Name], err = in.tensor(&binary)
			return err
		},
		Outputs: func(out *requestOutput) error {
			if out.Parameters.Classification != 0 {
				return errors.New("the classification extension is not offered")
			} else if slices.ContainsFunc(wanted, func(other requestOutput) bool { return other.Name == out.Name }) {
				return fmt.Errorf("%q comes twice", out.Name)
			}
			wanted = append(wanted, *out)
			_, err := findPort(d.outputs, "output", out.Name)
			return err
		},
	}
	if err := decode(body, &request); err != nil {
		return query{}, nil, err
	} else if len(binary) > 0 {
		return query{}, nil, fmt.Errorf("the body ends with %d bytes that belong to no input", len(binary))
	} else if _, found := q.inputs[d.inputs[0].Name]; !found {
		return query{}, nil, fmt.Errorf("\"inputs\" lacks %q; plain JSON goes to /predict/%s", d.inputs[0].Name, d.name)
	}
	if q.settings = request.Parameters.settings; wanted == nil {
		for _, p := range d.outputs {
			wanted = append(wanted, requestOutput{Name: p.Name})
		}
	}
	return q, func(r result) reply { return request.respond(d, wanted, r) }, nil
}

// tensor takes its cells from the front of binary, if it says that they are there.
func (in *requestInput) tensor(binary *[]byte) (t tensor, err error) {
	datatype, known := datatypes[in.Datatype]
	if !known {
		return t, fmt.Errorf("the datatype %q is not offered", in.Datatype)
	} else if len(in.Shape.shape) != 1 || len(in.Shape.texts) > 0 || len(in.Shape.numbers) > deepestNesting {
		return t, errors.New("its shape must be a short list of sizes")
	}
	var shape []int
	cells := 1.0
	for _, size := range in.Shape.numbers {
		if !isWhole(size, 0, mostOfAnyLimit) {
			return t, fmt.Errorf("%g is not a size", size)
		}
		shape, cells = append(shape, int(size)), cells*size
	}

	if size := in.Parameters.Bytes; size != nil {
		if *size < 0 || *size > len(*binary) || in.Data.cells() > 0 {
			return t, fmt.Errorf("it claims %d binary bytes, so it can have no data, and %d follow the JSON", *size, len(*binary))
		}
		t, err = datatype.decode((*binary)[:*size])
		*binary = (*binary)[*size:]
	} else if t = in.Data; len(t.shape) > 1 && t.cells() > 0 && !slices.Equal(t.shape, shape) {
		err = fmt.Errorf("its data nests as %v, and its shape is %v", t.shape, shape)
	} else if t.cells() > 0 && (in.Datatype == typeText) != (len(t.texts) > 0) {
		err = fmt.Errorf("its data is not of the type %s", in.Datatype)
	}
	if float64(t.cells()) != cells {
		err = cmp.Or(err, fmt.Errorf("its shape %v needs %.0f values, and it has %d", shape, cells, t.cells()))
	}
	t.shape = shape
	return t, err
}

func (request *inferenceRequest) respond(d *deployment, wanted []requestOutput, r result) (answer reply) {
	response := inferenceResponse{Model: d.name, Version: d.version, ID: request.ID, Parameters: r.notes}
	for _, out := range wanted {
		p, _ := findPort(d.outputs, "output", out.Name)
		t := r.outputs[out.Name]
		written := responseOutput{port: port{p.Name, p.Datatype, t.shape}, Data: &t}
		if *cmp.Or(out.Parameters.Binary, &request.Parameters.Binary) {
			cells := t.binary()
			written.Data, written.Parameters.Bytes, answer.binary = nil, new(len(cells)), append(answer.binary, cells)
		}
		response.Outputs = append(response.Outputs, written)
	}
	answer.object = &response
	return answer
}
