// Package serve answers for models and bundles over HTTP, in the Open Inference Protocol and in plain JSON.
//
// Either form becomes a query of named tensors, which deployment.answer checks, queues and answers.
package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
)

// Server is some models, ready to answer. It is also an http.Handler, for a program that has its own listener.
type Server struct {
	opts    Options
	slots   []*slot
	named   map[string]*slot
	routes  http.Handler
	metrics *metrics
	bodies  bodyBudget
	ballast []byte

	credentials atomic.Pointer[credentials]
	connections atomic.Int64
	draining    atomic.Bool

	reloading sync.Mutex
	closed    bool
}

// ballastBytes are never touched, so they take no memory, but the collector allows garbage in proportion to them.
// A small model leaves so little on the heap that it would otherwise run at every fiftieth request.
const ballastBytes = 16 << 20

// Open loads models and bundles, and names each by its file's stem. The caller must close the server.
func Open(opts Options, paths ...string) (*Server, error) {
	if err := opts.Validate(paths...); err != nil {
		return nil, err
	}
	s := &Server{opts: opts.completed(), named: map[string]*slot{}, ballast: make([]byte, ballastBytes)}
	s.metrics, s.bodies.limit = newMetrics(&s.connections), s.opts.BodyBytes
	s.routes = s.newRoutes()
	if err := s.loadCredentials(); err != nil {
		return nil, err
	}
	for _, path := range paths {
		m := &slot{name: nameOf(path), path: path, opts: &s.opts, meters: s.metrics.of(nameOf(path))}
		if _, err := m.load(); err != nil {
			s.Close()
			return nil, err
		}
		s.slots, s.named[m.name] = append(s.slots, m), m
	}
	return s, nil
}

// Reload reads the models, the token and the certificate again. Whatever cannot be read stays as it was, and is named
// in the error. No request is dropped: each is answered wholly by the old model or wholly by the new.
func (s *Server) Reload() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if s.closed {
		return http.ErrServerClosed
	}
	failures := s.loadCredentials()
	if failures != nil {
		s.opts.Logger.Error("kept the old token and certificate", "error", failures)
	}
	for _, m := range s.slots {
		changed, err := m.load()
		if m.meters.reloaded(changed, err); err != nil {
			s.opts.Logger.Error("kept the old model", "model", m.name, "error", err)
			failures = errors.Join(failures, err)
		}
	}
	s.opts.Logger.Info("reloaded", "ok", failures == nil)
	return failures
}

// Close waits for the requests that the models have accepted, and frees them.
func (s *Server) Close() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.closed = true
	s.draining.Store(true)
	for _, m := range s.slots {
		m.replace(nil)
	}
}

// Run listens, tells ready its URL, and serves until the context is done. It then answers all that it has accepted.
func (s *Server) Run(ctx context.Context, ready func(url string)) error {
	listener, err := net.Listen("tcp", s.opts.Address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	local := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if !local && !s.opts.hasToken() && !s.opts.NoAuth {
		return fmt.Errorf("%s is %s here, which is not loopback", s.opts.Address, listener.Addr())
	}
	listener = netutil.LimitListener(listener, s.opts.Connections)
	url := "http://" + listener.Addr().String()
	if s.opts.CertFile != "" {
		url = "https://" + listener.Addr().String()
		listener = tls.NewListener(listener, &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &s.credentials.Load().certificate, nil },
		})
	} else if !local {
		s.opts.Logger.Warn("requests and any token cross the network unencrypted; give --tls-cert and --tls-key")
	}

	web, failed := s.newHTTPServer(), make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	s.opts.Logger.Info("listening", "url", url)
	ready(url)
	select {
	case err := <-failed:
		return errors.Join(err, web.Close())
	case <-ctx.Done():
		return s.drain(web, listener, failed)
	}
}

func (s *Server) newHTTPServer() *http.Server {
	const idleTimeout, headerBytes = 2 * time.Minute, 16 << 10
	return &http.Server{
		Handler: s, MaxHeaderBytes: headerBytes, IdleTimeout: idleTimeout,
		ReadTimeout: s.opts.ClientTimeout, WriteTimeout: s.opts.Timeout + 2*s.opts.ClientTimeout,
		ErrorLog: slog.NewLogLogger(s.opts.Logger.Handler(), slog.LevelWarn),
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				s.connections.Add(1)
			case http.StateClosed:
				s.connections.Add(-1)
			}
		},
	}
}

// Shutdown closes a kept-alive connection even as a request is on its way. So for this long, a
// busy one is left to end by itself, after an answer that says "Connection: close".
const farewell = time.Second

func (s *Server) drain(web *http.Server, listener net.Listener, stopped <-chan error) error {
	s.draining.Store(true)
	s.opts.Logger.Info("draining", "connections", s.connections.Load())
	time.Sleep(s.opts.DrainDelay)
	_ = listener.Close()
	<-stopped
	for start := time.Now(); s.connections.Load() > 0 && time.Since(start) < farewell; {
		time.Sleep(2 * time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(context.Background(), web.WriteTimeout+farewell)
	defer cancel()
	if err := web.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("draining: %w", err), web.Close())
	}
	s.opts.Logger.Info("stopped")
	return nil
}
