package ingress

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"joorsync/internal/joor/signature"
)

// metrics takes no label value from a request: an account is one that exists.
// Every series starts at zero, so that its first increase shows.
type metrics struct {
	answerSeconds prometheus.Histogram
	accepted      *prometheus.CounterVec
	rejections    *prometheus.CounterVec
	matches       *prometheus.CounterVec
}

func newMetrics(reg prometheus.Registerer) *metrics {
	auto := promauto.With(reg)
	m := &metrics{
		answerSeconds: auto.NewHistogram(prometheus.HistogramOpts{
			Name:    "joorsync_ingress_answer_seconds",
			Help:    "Time from the last byte of a verified request to its answer. JOOR waits 5 s.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2, 3, 4, 5},
		}),
		accepted: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "joorsync_ingress_accepted_total",
			Help: "Requests answered 200, repeats included, by the path that first made them durable.",
		}, []string{"account", "path"}),
		rejections: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "joorsync_ingress_rejections_total",
			Help: "Requests refused, by reason.",
		}, []string{"reason"}),
		matches: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "joorsync_ingress_secret_matches_total",
			Help: "Verified requests, by the secret that signed them. A rotation is done when previous stops growing.",
		}, []string{"account", "secret"}),
	}
	for _, why := range reasons {
		m.rejections.WithLabelValues(string(why))
	}
	return m
}

type accountCounters struct {
	accepted map[path]prometheus.Counter
	matches  map[signature.Secret]prometheus.Counter
}

func (m *metrics) forAccount(name string) accountCounters {
	c := accountCounters{map[path]prometheus.Counter{}, map[signature.Secret]prometheus.Counter{}}
	for _, via := range []path{viaTemporal, viaInbox} {
		c.accepted[via] = m.accepted.WithLabelValues(name, string(via))
	}
	for _, secret := range []signature.Secret{signature.Current, signature.Previous} {
		c.matches[secret] = m.matches.WithLabelValues(name, string(secret))
	}
	return c
}
