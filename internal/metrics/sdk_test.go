package metrics_test

import (
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"joorsync/internal/metrics"
)

type tags = map[string]string

func TestOneNameMayHaveDifferentLabels(t *testing.T) {
	t.Parallel()
	reg := prometheus.NewRegistry()
	root := metrics.NewSDKHandler(reg)
	call := root.WithTags(tags{"operation": "Start"})

	root.Counter("temporal_request").Inc(1)
	call.Counter("temporal_request").Inc(2)
	call.WithTags(tags{"status_code": "UNAVAILABLE"}).Counter("temporal_request").Inc(3)
	call.WithTags(tags{"operation": "Poll"}).Counter("temporal_request").Inc(4)

	require.Equal(t, map[string]float64{
		`temporal_request_total`:                                              1,
		`temporal_request_total{operation="Start"}`:                           2,
		`temporal_request_total{operation="Start",status_code="UNAVAILABLE"}`: 3,
		`temporal_request_total{operation="Poll"}`:                            4,
	}, gather(t, reg))
}

func TestTheSameLabelsAreOneSeriesHoweverTheyAreReached(t *testing.T) {
	t.Parallel()
	reg := prometheus.NewRegistry()
	root := metrics.NewSDKHandler(reg)

	var group sync.WaitGroup
	for range 25 {
		group.Go(func() {
			root.WithTags(tags{"a": "1", "b": "2"}).Counter("calls").Inc(1)
			root.WithTags(tags{"b": "2"}).WithTags(tags{"a": "1"}).Counter("calls").Inc(1)
			root.WithTags(tags{"a": "other", "b": "2"}).WithTags(tags{"a": "1"}).Counter("calls").Inc(1)
			root.WithTags(tags{"a": "1", "b": "2", "c": ""}).Counter("calls").Inc(1)
		})
	}
	group.Wait()

	require.Equal(t, map[string]float64{`calls_total{a="1",b="2"}`: 100}, gather(t, reg))
}

func TestSDKMetricsGetPrometheusNamesAndUnits(t *testing.T) {
	t.Parallel()
	reg := prometheus.NewRegistry()
	root := metrics.NewSDKHandler(reg)

	root.Counter("temporal_local_activity_total").Inc(1)
	root.Gauge("temporal_num_pollers").Update(8)
	root.Gauge("temporal_num_pollers").Update(5)
	root.Timer("temporal_request_latency").Record(1500 * time.Millisecond)

	got := gather(t, reg)
	require.Equal(t, 1.0, got["temporal_local_activity_total"])
	require.Equal(t, 5.0, got["temporal_num_pollers"])
	require.Equal(t, 1.5, got["temporal_request_latency_seconds_sum"])
}

// Not parallel, since AllocsPerRun counts the whole process.
func TestRecordingAKnownSeriesAllocatesNothing(t *testing.T) {
	record := recordACall()
	for range 1000 { // a map gives up its tags in either order
		record()
	}
	require.Zero(t, testing.AllocsPerRun(1000, record))
}

func BenchmarkRecordACall(b *testing.B) {
	record := recordACall()
	for b.Loop() {
		record()
	}
}

// recordACall returns a function that does what the SDK does for each call to Temporal.
func recordACall() func() {
	root := metrics.NewSDKHandler(prometheus.NewRegistry())
	call := tags{"operation": "StartWorkflowExecution", "namespace": "default"}
	return func() {
		handler := root.WithTags(call)
		handler.Counter("temporal_request").Inc(1)
		handler.Timer("temporal_request_latency").Record(time.Millisecond)
	}
}
