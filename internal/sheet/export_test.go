package sheet

// WithLimits lowers Excel's limits.
func (o Options) WithLimits(rows, columns, cellLength int) Options {
	o.limits = limits{rows, columns, cellLength}
	return o
}
