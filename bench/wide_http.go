//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/screen"
)

// The default --max-queue holds the largest request of every connection.
const connections, mostRows = 4, 512

func (c *wideCommand) http() {
	ctx, sizes := context.Background(), []int{1, 32, mostRows}
	scorer := must(screen.Open(must(model.Load(c.file("hiv.model"))), model.RunOptions{}))
	defer scorer.Close()
	c.timeServer(c.file("hiv.model"), sizes, c.moleculeQuestions(sizes), func(q question) { must(scorer.Score(ctx, q.smiles, nil)) })

	bundle, idle := must(compress.Load(c.file("facebook.bundle"))), make(chan *compress.Server, runtime.GOMAXPROCS(0))
	for _, server := range must(bundle.OpenSeveral(cap(idle))) {
		defer server.Close()
		idle <- server
	}
	c.timeServer(c.file("facebook.bundle"), sizes, nodeQuestions(must(bindNodes(bundle.Model, c.file("nodes/facebook"))), sizes), func(q question) {
		server := <-idle
		defer func() { idle <- server }()
		_, _, err := server.Outputs(ctx, q.nodes, compress.Asking{})
		check(err)
	})

	path := c.file("proteins.model") // one of molecules' graphs would be served for SMILES
	m, predictors := must(model.Load(path)), make(chan *model.Predictor, runtime.GOMAXPROCS(0))
	for range cap(predictors) {
		predictor := must(m.NewPredictor(model.RunOptions{Threads: 1}))
		defer predictor.Close()
		predictors <- predictor
	}
	sizes = []int{1, 32, 4096}
	c.timeServer(path, sizes, graphQuestions(c.readGraphs("tu/PROTEINS.zip").Graphs, sizes), func(q question) {
		predictor := <-predictors
		defer func() { predictors <- predictor }()
		must(predictor.PredictData(ctx, &dataset.Dataset{Graphs: q.graphs}))
	}, "--max-items=4096", "--max-queue=16384", "--max-nodes=200000", "--max-body=16MiB")
}

// timeServer sets serve beside a bare net/http handler, which has the same bytes to read and
// write and makes the library's call, but neither decodes nor encodes.
func (c *wideCommand) timeServer(served string, sizes []int, lists [][]question, answer func(question), flags ...string) {
	file := filepath.Base(served)
	server, name := must(loadtest.Start(c.serve(append(flags, served)...))), strings.TrimSuffix(file, filepath.Ext(file))
	defer func() { check(errors.Join(server.Stop(), server.Finish())) }()
	for i, questions := range lists {
		for _, form := range []struct {
			name   string
			encode func(question, string) (path, header string, body []byte)
		}{{"plain JSON", question.plain}, {"v2 JSON", question.v2}, {"v2 binary", question.v2Binary}} {
			var requests [][]byte
			for number, q := range questions {
				path, header, body := form.encode(q, name)
				requests = append(requests, loadtest.Post(path, body, header, fmt.Sprintf("Question: %d\r\n", number)))
			}
			ours, replyBytes := sendAll(server.Address, requests)
			reply := make([]byte, replyBytes)
			bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				must(io.Copy(io.Discard, r.Body))
				answer(questions[must(strconv.Atoi(r.Header.Get("Question")))])
				must(w.Write(reply))
			}))
			least, _ := sendAll(bare.Listener.Addr().String(), requests)
			bare.Close()
			c.note(fmt.Sprintf("HTTP %s, %d a request, %s", file, sizes[i], form.name), ours, limit("a bare handler", least))
		}
	}
}

// sendAll sends the requests in turn on all connections. It returns the seconds between answers, and their mean size.
func sendAll(address string, requests [][]byte) (interval float64, replyBytes int) {
	var sent, received atomic.Int64
	spell := func(length time.Duration) {
		start := time.Now()
		check(together(connections, func() error {
			client := loadtest.Client{Address: address}
			defer client.Close()
			for time.Since(start) < length {
				reply, err := client.Ask(requests[int(sent.Add(1))%len(requests)])
				if received.Add(int64(len(reply))); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	spell(100 * time.Millisecond) // to warm up
	warm := sent.Load()
	took := seconds(func() { spell(500 * time.Millisecond) })
	return took / float64(sent.Load()-warm), int(received.Load() / sent.Load())
}
