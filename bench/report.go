package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

type figure struct {
	name  string
	value float64
}

// A target is the least or the most that a figure should be.
type target struct {
	limit  float64
	atMost bool
}

var targets = map[string]target{
	"burst_vs_river":     {2, false},
	"stream_vs_plain":    {4, false},
	"ack_p99_ms":         {50, true},
	"ack_max_ms":         {1000, true},
	"ack_p99_outage_ms":  {250, true},
	"fresh_p99_ms":       {50, true},
	"reconcile_per_s":    {5000, false},
	"reconcile_rss_mib":  {200, true},
	"rss_mib":            {200, true},
	"growth":             {1.3, true},
	"search_p95_ms":      {50, true},
	"product_at_p95_ms":  {10, true},
	"workbook_s":         {10, true},
	"workbook_rss_mib":   {200, true},
	"publish_vs_river":   {2, false},
	"destination_p99_ms": {100, true},
}

// record records a figure, and shows it as progress.
func (b *bench) record(name string, value float64) {
	value = math.Round(value*100) / 100
	b.figures = append(b.figures, figure{name, value})
	fmt.Fprintf(os.Stderr, "%s  %s %v\n", time.Now().Format(time.TimeOnly), name, value)
}

func (b *bench) print(asJSON bool) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tVALUE\tTARGET")
	values := map[string]float64{}
	for _, f := range b.figures {
		values[f.name] = f.value
		fmt.Fprintf(table, "%s\t%v\t%s\n", f.name, f.value, verdict(f))
	}
	if err := table.Flush(); err != nil || !asJSON {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(values)
}

func verdict(f figure) string {
	t, ok := targets[f.name]
	if !ok {
		return ""
	}
	bound, met := "or more", f.value >= t.limit
	if t.atMost {
		bound, met = "or less", f.value <= t.limit
	}
	if met {
		return fmt.Sprintf("%v %s: met", t.limit, bound)
	}
	return fmt.Sprintf("%v %s: MISSED", t.limit, bound)
}

// quantile returns the time, in milliseconds, that the given share of the times do not exceed.
func quantile(times []time.Duration, share float64) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return sorted[int(math.Ceil(share*float64(len(sorted))))-1].Seconds() * 1000
}
