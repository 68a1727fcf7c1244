package cli

type destinationCmd struct {
	Add    destinationAddCmd    `cmd:"" help:"Add a destination, and send it the catalog and every change."`
	List   destinationListCmd   `cmd:"" help:"List the destinations, and how far each is in step."`
	Show   destinationShowCmd   `cmd:"" help:"Show its state, its definition, and the products that it has refused."`
	Secret destinationSecretCmd `cmd:"" help:"Store one of its secrets, read from standard input, encrypted."`
}
