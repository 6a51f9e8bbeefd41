package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

const (
	nodeItems     = "nodes"
	featuresInput = "features"
	idsInput      = "ids"
	edgesInput    = "edges"
	weightsInput  = "weights"

	// anonymous begins the id of a node that came with none. It is not UTF-8, so no client can name it.
	anonymous = "\xff"
)

// newNodes is the kind of a bundle. Its queries are never joined, since their edges would add to the same known nodes' degrees.
type newNodes struct {
	model  *model.Model
	bundle *compress.Bundle // until it is opened
	limits Limits
}

func (k *newNodes) width() int { return k.model.Network.Nodes.Columns() }

func (k *newNodes) describe() signature {
	return signature{items: nodeItems, featureNames: k.model.Nodes.Features, inputs: []port{
		tablePort(featuresInput, typeFloat32, k.width()), listPort(idsInput, typeText),
		tablePort(edgesInput, typeText, 2), listPort(weightsInput, typeFloat32),
	}}
}

type plainNode struct {
	ID         ids    `json:"id"`
	Features   row    `json:"features"`
	Neighbours ids    `json:"neighbours"`
	Neighbors  ids    `json:"neighbors"`
	Weights    tensor `json:"weights"`
}

func (k *newNodes) readPlain(body []byte) (q query, _ plainRequest, err error) {
	request := struct {
		Nodes   each[plainNode] `json:"nodes"`
		Edges   ids             `json:"edges"`
		Weights tensor          `json:"weights"`
		settings
		plainRequest
	}{Nodes: func(node *plainNode) error { return k.addPlain(&q, node) }}
	if err = decode(body, &request, strictly); err == nil {
		err = cmp.Or(tablePort(edgesInput, typeText, 2).fit(request.Edges.tensor), k.addEdges(&q, request.Edges.texts, request.Weights))
	}
	q.settings = request.settings
	return q, request.plainRequest, err
}

func (k *newNodes) addPlain(q *query, node *plainNode) error {
	features, err := node.Features.inOrder("features", k.model.Nodes.Features, k.width())
	count, neighbours := q.inputs[idsInput].rows(), node.Neighbours
	switch {
	case err != nil:
		return err
	case node.ID.shape != nil:
		return errors.New("its id must be a string or an integer")
	case node.Neighbors.cells() > 0 && neighbours.cells() > 0:
		return errors.New("it has both neighbours and neighbors")
	case node.Neighbors.cells() > 0:
		neighbours = node.Neighbors
	}
	if len(neighbours.shape) > 1 {
		return errors.New("its neighbours must be a list of ids")
	}
	id := anonymous + strconv.Itoa(count)
	if node.ID.texts != nil {
		id = node.ID.texts[0]
	}
	q.add(idsInput, textList(id))
	q.add(featuresInput, features)
	features.recycle()
	ends := spareTexts.get(2 * len(neighbours.texts))[:0]
	defer spareTexts.put(ends)
	for _, neighbour := range neighbours.texts {
		ends = append(ends, neighbour, id)
	}
	neighbours.recycle()
	return cmp.Or(overLimit(count+1, nodeItems, k.limits.Items, "--max-items"), k.addEdges(q, ends, node.Weights))
}

// addEdges gives the weight 1 to edges with none, once any edge has one. To a model that was trained with weights, 1 may be far from usual.
func (k *newNodes) addEdges(q *query, ends []string, weights tensor) error {
	count := len(ends) / 2
	if (weights.cells() > 0 || k.model.Nodes.Weighted) && (len(weights.numbers) != count || len(weights.texts) > 0) {
		return fmt.Errorf("%q needs a number for each of the %d edges", weightsInput, count)
	}
	q.add(edgesInput, tensor{shape: []int{count, 2}, texts: ends})
	if weighted := q.inputs[weightsInput].rows(); weighted > 0 || weights.cells() > 0 {
		ones := slices.Repeat([]float64{1}, q.inputs[edgesInput].rows()-weighted-len(weights.numbers))
		q.add(weightsInput, numberList(append(ones, weights.numbers...)...))
	}
	return nil
}

func (k *newNodes) check(q query) (work int, err error) {
	features, edges := q.inputs[featuresInput], q.inputs[edgesInput].rows()
	if i := slices.IndexFunc(features.numbers, func(x float64) bool { return !fitsFloat32(x) }); i >= 0 {
		return 0, fmt.Errorf("node %d: feature %d is %g, which is not a finite float32", i/k.width(), i%k.width(), features.numbers[i])
	}
	if edges > 0 || q.inputs[idsInput].rows() > 0 {
		err = q.requireRows(idsInput, features.rows(), nodeItems)
	}
	if q.inputs[weightsInput].rows() > 0 {
		err = cmp.Or(err, q.requireRows(weightsInput, edges, "edges"))
	}
	return features.rows() + edges, cmp.Or(err, overLimit(edges, "edges", k.limits.Edges, "--max-edges"))
}

func (k *newNodes) open(count int) (workers []worker, err error) {
	servers, err := k.bundle.OpenSeveral(count)
	k.bundle = nil
	for _, server := range servers {
		workers = append(workers, worker{close: server.Close, predict: func(ctx context.Context, q query) (*model.Predictions, error) {
			return k.predict(ctx, server, q)
		}})
	}
	return workers, err
}

func (k *newNodes) predict(ctx context.Context, server *compress.Server, q query) (*model.Predictions, error) {
	numbers := newNumbering(q.inputs[idsInput].cells() + q.inputs[edgesInput].cells())
	defer numbers.recycle()
	data, err := k.numbered(q, &numbers)
	if err != nil {
		return nil, err
	}
	defer spareFloat32s.put(data.Features)
	defer spareInt32s.put(data.Edges.From)
	defer spareInt32s.put(data.Edges.To)
	outputs, skipped, err := server.Outputs(ctx, data, compress.Asking{OneByOne: q.OneByOne, SkipUnknown: q.SkipUnknown})
	if unknown, ok := errors.AsType[compress.UnknownIDError](err); ok {
		return nil, fmt.Errorf("%w; set skip_unknown to leave such edges out", unknown)
	} else if err != nil {
		return nil, err
	}
	p := (&nodes.Graph{Model: k.model, Data: data}).Predictions(graph.Numbers(data.Count), outputs, true)
	p.SkippedEdges = skipped
	return p, nil
}

// numbered gives the new nodes the first numbers, and the other ids that edges name the rest.
func (k *newNodes) numbered(q query, numbers *numbering) (*dataset.Nodes, error) {
	features, ends := q.inputs[featuresInput], q.inputs[edgesInput].texts
	data := &dataset.Nodes{Path: "the request", Count: features.rows(), IDs: q.inputs[idsInput].texts, Width: k.width(), Features: features.float32s()}
	for i, id := range data.IDs {
		if int(numbers.of(id)) != i {
			return nil, fmt.Errorf("two nodes have the id %q", id)
		}
	}
	from, to := spareInt32s.get(len(ends)/2), spareInt32s.get(len(ends)/2)
	for i := range from {
		if from[i] = numbers.of(ends[2*i]); i > 0 && ends[2*i+1] == ends[2*i-1] { // a node's edges mostly come together
			to[i] = to[i-1]
		} else {
			to[i] = numbers.of(ends[2*i+1])
		}
	}
	data.Outside, data.Edges = numbers.ids[len(data.IDs):], graph.EdgeList{From: from, To: to, Weight: q.inputs[weightsInput].float32s()}
	return data, nil
}
