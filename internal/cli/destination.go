package cli

type destinationCmd struct {
	Add    destinationAddCmd    `cmd:"" help:"Add a destination, and send it the catalog and every change."`
	Secret destinationSecretCmd `cmd:"" help:"Store one of its secrets, read from standard input, encrypted."`
}
