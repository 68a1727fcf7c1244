// Package metrics exports the Temporal SDK's metrics and the figures that are
// stored in PostgreSQL. Other packages register their own metrics.
package metrics

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"
)

const sdkHelp = "From the Temporal SDK."

// The upper buckets are for long polls and for workflows that wait out an outage.
var timerBuckets = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60, 600}

// NewSDKHandler returns a handler for client.Options that puts the Temporal
// SDK's metrics in reg. Counters end in _total and timers in _seconds, as is
// usual in Prometheus.
//
// The SDK's OpenTelemetry handler is not used because it allocates on every
// call, and reports a series twice if one use of it has an empty tag.
func NewSDKHandler(reg prometheus.Registerer) client.MetricsHandler {
	collector := &sdkCollector{}
	reg.MustRegister(collector)
	return collector.handlerFor(prometheus.Labels{})
}

// sdkCollector collects every series that the SDK has used.
type sdkCollector struct {
	handlers sync.Map // labels as text → *sdkHandler
}

// Describe sends nothing, which makes the collector unchecked. The SDK uses one
// name with different sets of labels, and a checked collector may not.
func (*sdkCollector) Describe(chan<- *prometheus.Desc) {}

func (c *sdkCollector) Collect(out chan<- prometheus.Metric) {
	for _, handler := range c.handlers.Range {
		for _, series := range handler.(*sdkHandler).series.Range {
			out <- series.(prometheus.Metric)
		}
	}
}

// handlerFor returns the same handler for the same labels, in whatever order they were added.
func (c *sdkCollector) handlerFor(labels prometheus.Labels) *sdkHandler {
	key := fmt.Sprintf("%q", labels) // fmt sorts a map's keys
	return loadOrCreate(&c.handlers, key, func() *sdkHandler { return &sdkHandler{collector: c, labels: labels} })
}

// sdkHandler records the metrics of one set of labels. The SDK asks for its tags
// and metrics again on every call and task, so both are cached: after the first
// time, each step is a map look-up that allocates nothing.
type sdkHandler struct {
	collector *sdkCollector
	labels    prometheus.Labels
	children  sync.Map // name and value of one more tag → *sdkHandler
	series    sync.Map // kind and name of a metric → counter, gauge or timer
}

func (h *sdkHandler) WithTags(tags map[string]string) client.MetricsHandler {
	for name, value := range tags {
		h = h.withTag(name, value)
	}
	return h
}

func (h *sdkHandler) withTag(name, value string) *sdkHandler {
	return loadOrCreate(&h.children, [2]string{name, value}, func() *sdkHandler {
		labels := maps.Clone(h.labels)
		labels[name] = value
		if value == "" { // Prometheus treats an empty label as a missing one.
			delete(labels, name)
		}
		return h.collector.handlerFor(labels)
	})
}

func (h *sdkHandler) Counter(name string) client.MetricsCounter {
	return loadOrCreate(&h.series, [2]string{"counter", name}, func() client.MetricsCounter {
		opts := prometheus.CounterOpts{Name: strings.TrimSuffix(name, "_total") + "_total", Help: sdkHelp, ConstLabels: h.labels}
		return counter{prometheus.NewCounter(opts)}
	})
}

func (h *sdkHandler) Gauge(name string) client.MetricsGauge {
	return loadOrCreate(&h.series, [2]string{"gauge", name}, func() client.MetricsGauge {
		opts := prometheus.GaugeOpts{Name: name, Help: sdkHelp, ConstLabels: h.labels}
		return gauge{prometheus.NewGauge(opts)}
	})
}

func (h *sdkHandler) Timer(name string) client.MetricsTimer {
	return loadOrCreate(&h.series, [2]string{"timer", name}, func() client.MetricsTimer {
		opts := prometheus.HistogramOpts{Name: name + "_seconds", Help: sdkHelp, ConstLabels: h.labels, Buckets: timerBuckets}
		return timer{prometheus.NewHistogram(opts)}
	})
}

type (
	counter struct{ prometheus.Counter }
	gauge   struct{ prometheus.Gauge }
	timer   struct{ prometheus.Histogram }
)

func (c counter) Inc(n int64)          { c.Add(float64(n)) }
func (g gauge) Update(value float64)   { g.Set(value) }
func (t timer) Record(d time.Duration) { t.Observe(d.Seconds()) }

// loadOrCreate returns the value for key, and creates it if there is none.
// Concurrent callers may each run create, but all get the same value.
func loadOrCreate[K comparable, V any](m *sync.Map, key K, create func() V) V {
	value, ok := m.Load(key)
	if !ok {
		value, _ = m.LoadOrStore(key, create())
	}
	return value.(V)
}
