package cli

type replayCmd struct{}
