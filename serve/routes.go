package serve

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// reply is a response that has not been sent.
type reply struct {
	status int // 0 is 200
	object any
	binary [][]byte // tensors to follow the JSON
	asked  query    // to recycle once this is sent; only an answered one, since a worker may still read any other
}

// endpoint is given the model that its path names, if that names one.
type endpoint func(r *http.Request, m *slot) (reply, error)

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

func (s *Server) newRoutes() http.Handler {
	mux := http.NewServeMux()
	for path, probe := range map[string]func() reply{"/v2/health/live": live, "/v2/health/ready": s.ready} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { s.send(w, probe(), nil) })
	}
	for _, path := range []string{"/v2", "/v2/{$}"} { // the protocol's text has the first, and its OpenAPI file the second
		mux.Handle(path, s.handler(http.MethodGet, s.serverMetadata))
	}
	mux.Handle("/v2/models", s.handler(http.MethodGet, s.listModels))
	for _, model := range []string{"/v2/models/{model}", "/v2/models/{model}/versions/{version}"} {
		mux.Handle(model, s.handler(http.MethodGet, inspecting(modelMetadata)))
		mux.Handle(model+"/ready", s.handler(http.MethodGet, inspecting(s.modelReady)))
		mux.Handle(model+"/infer", s.handler(http.MethodPost, s.answering(readInference)))
	}
	mux.Handle("/predict/{model}", s.handler(http.MethodPost, s.answering(readPlain)))
	mux.HandleFunc("/metrics", func(w http.ResponseWriter, r *http.Request) {
		if err := s.authorise(r); err != nil {
			s.send(w, reply{}, err)
			return
		}
		s.metrics.handler.ServeHTTP(w, r)
	})
	mux.Handle("/", s.handler("", func(r *http.Request, _ *slot) (reply, error) {
		return reply{}, refuse(http.StatusNotFound, "nothing is at %q; GET /v2/models lists the models, and POST /predict/MODEL asks one", r.URL.Path)
	}))
	return mux
}

// handler guards, counts and logs an endpoint. An empty method admits any.
func (s *Server) handler(method string, respond endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start, name := time.Now(), r.PathValue("model")
		m := s.named[name]
		var answer reply
		err := s.authorise(r)
		switch {
		case err != nil:
		case method != "" && r.Method != method && (r.Method != http.MethodHead || method != http.MethodGet):
			w.Header().Set("Allow", method)
			err = refuse(http.StatusMethodNotAllowed, "this takes %s", method)
		case name != "" && m == nil:
			err = refuse(http.StatusNotFound, "there is no model %q; there are %q", name, slices.Sorted(maps.Keys(s.named)))
		default:
			answer, err = respond(r, m)
		}
		status := s.send(w, answer, err)
		answer.asked.recycle()
		elapsed := time.Since(start)
		if m == nil {
			s.metrics.requests.WithLabelValues("", strconv.Itoa(status)).Inc() // a client's text never becomes a label
		} else if method == http.MethodPost {
			m.meters.answered(status, elapsed)
		}
		s.logRequest(r, status, elapsed, err)
	}
}

func (s *Server) logRequest(r *http.Request, status int, elapsed time.Duration, err error) {
	level := slog.LevelInfo
	if status >= http.StatusInternalServerError && err != nil {
		level = slog.LevelWarn
	} else if !s.opts.LogRequests {
		return
	}
	fields := []any{"method", r.Method, "path", r.URL.Path, "status", status, "seconds", elapsed.Seconds(), "client", r.RemoteAddr}
	if err != nil {
		fields = append(fields, "error", messageOf(err))
	}
	s.opts.Logger.Log(context.Background(), level, "request", fields...)
}

// send returns the status that it sent.
func (s *Server) send(w http.ResponseWriter, answer reply, err error) int {
	if err != nil {
		answer = reply{status: statusOf(err), object: map[string]string{"error": messageOf(err)}}
	}
	text, err := encode(answer.object)
	if err != nil {
		return s.send(w, reply{}, refusal{http.StatusInternalServerError, err})
	}
	header, status := w.Header(), max(answer.status, http.StatusOK)
	header.Set("X-Content-Type-Options", "nosniff")
	if header.Set("Content-Type", "application/json"); answer.binary != nil {
		header.Set("Content-Type", "application/octet-stream")
		header.Set(jsonLengthHeader, strconv.Itoa(len(text)))
		text = slices.Concat(append([][]byte{text}, answer.binary...)...)
	} else {
		text = append(text, '\n')
	}
	header.Set("Content-Length", strconv.Itoa(len(text)))
	switch status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	if s.draining.Load() {
		header.Set("Connection", "close")
	}
	w.WriteHeader(status)
	_, _ = w.Write(text) // a client that has gone needs no answer
	return status
}

// inspecting makes an endpoint of a function of the version that a path names.
func inspecting(describe func(*deployment) reply) endpoint {
	return func(r *http.Request, m *slot) (reply, error) {
		d, err := m.acquire(r.PathValue("version"))
		if err != nil {
			return reply{}, err
		}
		defer d.release()
		return describe(d), nil
	}
}

// form reads a request's body, and says how to write its result.
type form func(d *deployment, header http.Header, body []byte) (query, func(result) reply, error)

func (s *Server) answering(read form) endpoint {
	return func(r *http.Request, m *slot) (reply, error) {
		body, err := s.bodies.read(r) // first, so that a slow client holds no model and no place in a queue
		defer s.bodies.release(body)
		if err != nil {
			return reply{}, err
		}
		d, err := m.acquire(r.PathValue("version"))
		if err != nil {
			return reply{}, err
		}
		defer d.release()
		if err := d.busy(); err != nil { // before any time goes into parsing
			return reply{}, err
		}
		q, write, err := read(d, r.Header, body.text)
		if err != nil {
			return reply{}, err
		}
		answers, err := d.answer(r.Context(), q)
		if err != nil {
			return reply{}, err
		}
		answer := write(answers)
		answer.asked = q
		return answer, nil
	}
}
