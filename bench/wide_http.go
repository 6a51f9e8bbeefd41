//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/graphfold/graphfold/compress"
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
	c.timeServer("hiv.model", sizes, c.moleculeQuestions(sizes), func(q question) { must(scorer.Score(ctx, q.smiles, nil)) })

	bundle, idle := must(compress.Load(c.file("facebook.bundle"))), make(chan *compress.Server, runtime.GOMAXPROCS(0))
	for _, server := range must(bundle.OpenSeveral(cap(idle))) {
		defer server.Close()
		idle <- server
	}
	c.timeServer("facebook.bundle", sizes, nodeQuestions(must(bindNodes(bundle.Model, c.file("nodes/facebook"))), sizes), func(q question) {
		server := <-idle
		defer func() { idle <- server }()
		_, _, err := server.Outputs(ctx, q.nodes, compress.Asking{})
		check(err)
	})
}

// timeServer sets serve beside a bare net/http handler, which has the same bytes to read and
// write and makes the library's call, but neither decodes nor encodes.
func (c *wideCommand) timeServer(file string, sizes []int, lists [][]question, answer func(question)) {
	server, name := must(loadtest.Start(c.serve(c.file(file)))), strings.TrimSuffix(file, filepath.Ext(file))
	defer func() { check(errors.Join(server.Stop(), server.Finish())) }()
	for i, questions := range lists {
		for _, form := range []struct {
			name   string
			encode func(question, string) (path, header string, body []byte)
		}{{"plain JSON", question.plain}, {"v2 JSON", question.v2}, {"v2 binary", question.v2Binary}} {
			var requests [][]byte
			for number, q := range questions {
				path, header, body := form.encode(q, name)
				requests = append(requests, fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nQuestion: %d\r\n%sContent-Length: %d\r\n\r\n%s", path, number, header, len(body), body))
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
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			for replies := bufio.NewReader(conn); time.Since(start) < length; {
				size, err := exchange(conn, replies, requests[int(sent.Add(1))%len(requests)])
				if received.Add(size); err != nil {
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

// exchange takes less of the cores that it shares with the server than http.Client would.
func exchange(conn net.Conn, replies *bufio.Reader, request []byte) (replyBytes int64, err error) {
	if _, err := conn.Write(request); err != nil {
		return 0, err
	}
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(reply.Body)
		return 0, fmt.Errorf("%s: %s", reply.Status, text)
	}
	return io.Copy(io.Discard, reply.Body)
}
