package ingress

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"joorsync/internal/joor/signature"
)

// metrics has a bounded number of series: no label value comes from a request,
// and only accounts that exist are counted. Every series is created at zero, so
// that Prometheus sees its first increase.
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
	for _, reason := range reasons {
		m.rejections.WithLabelValues(string(reason))
	}
	return m
}

// addAccount creates an account's series. It is safe to call twice.
func (m *metrics) addAccount(name string) {
	m.accepted.WithLabelValues(name, string(viaTemporal))
	m.accepted.WithLabelValues(name, string(viaInbox))
	m.matches.WithLabelValues(name, string(signature.Current))
	m.matches.WithLabelValues(name, string(signature.Previous))
}
