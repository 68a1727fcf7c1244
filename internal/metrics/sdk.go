// Package metrics exports what no other package counts for itself: the Temporal
// SDK's metrics, and the figures that PostgreSQL holds.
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

// NewSDKHandler returns a handler for client.Options that puts the Temporal
// SDK's metrics in reg. Counters end in _total and timers in _seconds, as is
// Prometheus's custom.
func NewSDKHandler(reg prometheus.Registerer) client.MetricsHandler {
	all := &sdkSeries{}
	reg.MustRegister(all)
	return all.scope(prometheus.Labels{})
}

// The upper buckets are for long polls and for workflows that wait out an outage.
var timerBuckets = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60, 600}

// sdkSeries collects every series that the SDK has used.
type sdkSeries struct {
	scopes memo[string, *scope] // by their labels, however those were arrived at
	series sync.Map             // a set of prometheus.Metric
}

// Describe promises nothing, because the SDK gives one name different labels in
// different places, which a vector does not allow.
func (*sdkSeries) Describe(chan<- *prometheus.Desc) {}

func (all *sdkSeries) Collect(out chan<- prometheus.Metric) {
	for series := range all.series.Range {
		out <- series.(prometheus.Metric)
	}
}

func (all *sdkSeries) scope(labels prometheus.Labels) *scope {
	key := fmt.Sprintf("%q", labels) // fmt sorts a map's keys
	return all.scopes.get(key, func() *scope { return &scope{all: all, labels: labels} })
}

// scope is the handler for one set of labels. The SDK asks for its tags and
// metrics anew on every call and task, so after the first time each step is a
// map look-up that allocates nothing.
type scope struct {
	all    *sdkSeries
	labels prometheus.Labels

	with     memo[[2]string, *scope] // by the name and value of one more tag
	counters memo[string, client.MetricsCounter]
	gauges   memo[string, client.MetricsGauge]
	timers   memo[string, client.MetricsTimer]
}

func (s *scope) WithTags(tags map[string]string) client.MetricsHandler {
	for name, value := range tags {
		s = s.withTag(name, value)
	}
	return s
}

func (s *scope) withTag(name, value string) *scope {
	return s.with.get([2]string{name, value}, func() *scope {
		labels := maps.Clone(s.labels)
		labels[name] = value
		if value == "" { // to Prometheus that is the same series as no label
			delete(labels, name)
		}
		return s.all.scope(labels)
	})
}

func (s *scope) Counter(name string) client.MetricsCounter {
	return s.counters.get(name, func() client.MetricsCounter {
		c := prometheus.NewCounter(prometheus.CounterOpts{
			Name: strings.TrimSuffix(name, "_total") + "_total", Help: sdkHelp, ConstLabels: s.labels,
		})
		s.all.series.Store(c, nil)
		return counter{c}
	})
}

func (s *scope) Gauge(name string) client.MetricsGauge {
	return s.gauges.get(name, func() client.MetricsGauge {
		g := prometheus.NewGauge(prometheus.GaugeOpts{Name: name, Help: sdkHelp, ConstLabels: s.labels})
		s.all.series.Store(g, nil)
		return gauge{g}
	})
}

func (s *scope) Timer(name string) client.MetricsTimer {
	return s.timers.get(name, func() client.MetricsTimer {
		h := prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: name + "_seconds", Help: sdkHelp, ConstLabels: s.labels, Buckets: timerBuckets,
		})
		s.all.series.Store(h, nil)
		return timer{h}
	})
}

const sdkHelp = "From the Temporal SDK."

type (
	counter struct{ series prometheus.Counter }
	gauge   struct{ series prometheus.Gauge }
	timer   struct{ series prometheus.Histogram }
)

func (c counter) Inc(n int64)          { c.series.Add(float64(n)) }
func (g gauge) Update(value float64)   { g.series.Set(value) }
func (t timer) Record(d time.Duration) { t.series.Observe(d.Seconds()) }

// memo is a map that makes each value once. It is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]V
}

func (m *memo[K, V]) get(key K, build func() V) V {
	m.mu.RLock()
	value, ok := m.values[key]
	m.mu.RUnlock()
	if ok {
		return value
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	if value, ok = m.values[key]; !ok {
		if m.values == nil {
			m.values = map[K]V{}
		}
		value = build()
		m.values[key] = value
	}
	return value
}
