package cli

type secretCmd struct{}
