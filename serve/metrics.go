package serve

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	handler                           http.Handler
	requests, items, reloads          *prometheus.CounterVec
	latency, wait, compute, batchSize *prometheus.HistogramVec
	queued, loaded                    *prometheus.GaugeVec
}

func newMetrics(connections *atomic.Int64) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	in := promauto.With(prometheus.WrapRegistererWithPrefix("graphfold_", registry))
	counter := func(name, help, label string) *prometheus.CounterVec {
		return in.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"model", label})
	}
	histogram := func(name, help string, buckets []float64) *prometheus.HistogramVec {
		return in.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{"model"})
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return in.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	in.NewGaugeFunc(prometheus.GaugeOpts{Name: "connections", Help: "Open connections."}, func() float64 { return float64(connections.Load()) })
	seconds := []float64{1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10}
	return &metrics{
		handler:   promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}), // gzip's tables outweigh the text
		requests:  counter("requests_total", "Requests for predictions, by HTTP status. Those that name no served model have an empty label.", "code"),
		items:     counter("items_total", "Molecules, graphs and nodes that were answered, or that failed.", "outcome"),
		reloads:   counter("reloads_total", "Reloads that changed the model, left it unchanged, or failed.", "outcome"),
		latency:   histogram("request_duration_seconds", "From a successful request's headers to its answer.", seconds),
		wait:      histogram("queue_duration_seconds", "A request's wait for a worker.", seconds),
		compute:   histogram("compute_duration_seconds", "The computation of a batch.", seconds),
		batchSize: histogram("batch_items", "Molecules, graphs or nodes in a batch.", prometheus.ExponentialBuckets(1, 2, 11)),
		queued:    gauge("queued_items", "Molecules, graphs or nodes that wait for a worker.", "model"),
		loaded:    gauge("model_loaded_timestamp_seconds", "When the version in use was loaded.", "model", "version"),
	}
}

// meters is one model's metrics.
type meters struct {
	requests, reloads                 *prometheus.CounterVec
	successes, predicted, failed      prometheus.Counter
	latency, wait, compute, batchSize prometheus.Observer
	queued                            prometheus.Gauge
	loaded                            *prometheus.GaugeVec
}

func (m *metrics) of(name string) *meters {
	model := prometheus.Labels{"model": name}
	own := &meters{
		requests: m.requests.MustCurryWith(model), reloads: m.reloads.MustCurryWith(model), successes: m.requests.WithLabelValues(name, "200"),
		predicted: m.items.WithLabelValues(name, "answered"), failed: m.items.WithLabelValues(name, "failed"),
		latency: m.latency.With(model), wait: m.wait.With(model), compute: m.compute.With(model), batchSize: m.batchSize.With(model),
		queued: m.queued.With(model), loaded: m.loaded.MustCurryWith(model),
	}
	own.reloads.WithLabelValues("failed") // an alert on its increase needs a 0 to start from
	return own
}

func (m *meters) answered(status int, elapsed time.Duration) {
	if status != http.StatusOK {
		m.requests.WithLabelValues(strconv.Itoa(status)).Inc()
		return
	}
	m.successes.Inc()
	m.latency.Observe(elapsed.Seconds())
}

func (m *meters) count(items []error) {
	for _, err := range items {
		if err == nil {
			m.predicted.Inc()
		} else {
			m.failed.Inc()
		}
	}
}

func (m *meters) reloaded(changed bool, err error) {
	outcome := "unchanged"
	if err != nil {
		outcome = "failed"
	} else if changed {
		outcome = "changed"
	}
	m.reloads.WithLabelValues(outcome).Inc()
}
