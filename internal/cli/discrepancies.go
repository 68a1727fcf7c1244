package cli

type discrepanciesCmd struct{}
