package cli

type accountCmd struct{}
