package main

import (
	"maps"
	"os"
	"slices"

	"github.com/prometheus/procfs"
)

// cpuSeconds is the processor time used so far, by the part of a rig that used it.
type cpuSeconds map[string]float64

// cpu reads the time of each process. PostgreSQL is Temporal's child and that child's children.
func (r *rig) cpu() (cpuSeconds, error) {
	procs, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	stats := map[int]procfs.ProcStat{}
	for _, proc := range procs {
		if stat, err := proc.Stat(); err == nil { // a process may have ended since
			stats[proc.PID] = stat
		}
	}
	used := cpuSeconds{"sender": stats[os.Getpid()].CPUTime(), "temporal": stats[r.Pid()].CPUTime()}
	for _, p := range r.processes {
		used["app"] += stats[p.Pid()].CPUTime()
	}
	for _, stat := range stats {
		if stat.PPID == r.Pid() || stats[stat.PPID].PPID == r.Pid() {
			used["postgres"] += stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/100 // ended children, in ticks
		}
	}
	return used, nil
}

// recordCPU records the milliseconds per delivery that each part has used since before.
func (b *bench) recordCPU(r *rig, prefix string, before cpuSeconds, n int) error {
	after, err := r.cpu()
	for _, part := range slices.Sorted(maps.Keys(after)) {
		b.record(prefix+"_cpu_"+part+"_ms", (after[part]-before[part])*1000/float64(n))
	}
	return err
}
