package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/graphfold/graphfold/serve"
)

// A flag that is not given is 0, which leaves its default to the package serve.
type serveCommand struct {
	Models []string `arg:"" name:"model" help:"Models and bundles. Each is named by its file's stem."`
	Listen string   `placeholder:"HOST:PORT" help:"Where to listen (default: 127.0.0.1:8000). Port 0 takes a free one."`
	threadsFlag

	TokenFile string `group:"Access" placeholder:"FILE" help:"Holds the bearer token that clients must send. GRAPHFOLD_TOKEN can hold it instead."`
	NoAuth    bool   `group:"Access" help:"Answer anyone who can reach the address, with no token."`
	TLSCert   string `group:"Access" placeholder:"FILE" help:"A certificate chain in PEM, to serve HTTPS."`
	TLSKey    string `group:"Access" placeholder:"FILE" help:"Its private key."`

	MaxBody        size          `group:"Limits" placeholder:"SIZE" help:"Of a request's body (default: 4MiB)."`
	MaxItems       int           `group:"Limits" placeholder:"N" help:"Molecules, graphs or new nodes in a request (default: 1024)."`
	MaxNodes       int           `group:"Limits" placeholder:"N" help:"Atoms or nodes in a request's molecules or graphs (default: 100000)."`
	MaxEdges       int           `group:"Limits" placeholder:"N" help:"Edges in a request (default: 500000)."`
	MaxQueue       int           `group:"Limits" placeholder:"N" help:"Molecules, graphs or nodes that may wait for one model before requests get 429 (default: 2048)."`
	MaxBatch       int           `group:"Limits" placeholder:"N" help:"Molecules or graphs of separate requests to compute together (default: 32)."`
	MaxConnections int           `group:"Limits" placeholder:"N" help:"Open at once; more wait (default: 4096)."`
	Timeout        time.Duration `group:"Limits" placeholder:"TIME" help:"For a request's wait and computation (default: 10s)."`
	ClientTimeout  time.Duration `group:"Limits" placeholder:"TIME" help:"For a client to send its request (default: 10s)."`
	DrainDelay     time.Duration `group:"Limits" placeholder:"TIME" help:"After SIGTERM, go on serving for so long while the readiness probe fails."`

	LogFormat   string `group:"Logs" enum:"json,text" default:"json" help:"json or text, on standard error."`
	LogRequests bool   `group:"Logs" help:"Log every request, not only those that end in a status of 500 or more."`
}

func (c *serveCommand) options() serve.Options {
	var logs slog.Handler = slog.NewJSONHandler(os.Stderr, nil)
	if c.LogFormat == "text" {
		logs = slog.NewTextHandler(os.Stderr, nil)
	}
	return serve.Options{
		Version: version, Address: c.Listen, Workers: c.Threads, DrainDelay: c.DrainDelay, Logger: slog.New(logs), LogRequests: c.LogRequests,
		TokenFile: c.TokenFile, NoAuth: c.NoAuth, CertFile: c.TLSCert, KeyFile: c.TLSKey,
		Limits: serve.Limits{
			BodyBytes: int(c.MaxBody), Items: c.MaxItems, Nodes: c.MaxNodes, Edges: c.MaxEdges, Queue: c.MaxQueue, Batch: c.MaxBatch,
			Connections: c.MaxConnections, Timeout: c.Timeout, ClientTimeout: c.ClientTimeout,
		},
	}
}

func (c *serveCommand) Run(ctx context.Context, interrupts *interrupts) error {
	opts := c.options()
	if token, set := os.LookupEnv("GRAPHFOLD_TOKEN"); set && c.TokenFile == "" {
		if opts.Token = token; token == "" { // as when a secret failed to arrive
			return wrongCall{errors.New("GRAPHFOLD_TOKEN is set, but empty")}
		}
	}
	if err := opts.Validate(c.Models...); err != nil {
		return wrongCall{err}
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // a log's reader that ends must not end the server
	refuseHugePages()
	server, err := serve.Open(opts, c.Models...)
	if err != nil {
		return err
	}
	defer server.Close()
	interrupts.allow(math.MaxInt64) // it bounds its own draining
	allowGarbage(50)
	go func() {
		for {
			debug.FreeOSMemory() // what loading left
			select {
			case <-hangups:
				_ = server.Reload() // it logs its failures
			case <-ctx.Done():
				return
			}
		}
	}()
	return server.Run(ctx, func(url string) { fmt.Println(url) })
}
