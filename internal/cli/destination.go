package cli

type destinationCmd struct {
	Add     destinationAddCmd     `cmd:"" help:"Add a destination, and send it the catalog and every change."`
	List    destinationListCmd    `cmd:"" help:"List the destinations, and how far each is in step."`
	Show    destinationShowCmd    `cmd:"" help:"Show its state, its definition, and the products that it has refused."`
	Update  destinationUpdateCmd  `cmd:"" help:"Change its definition or its URL."`
	Preview destinationPreviewCmd `cmd:"" help:"Print the requests that a definition would make for real products, and send nothing."`
	Secret  destinationSecretCmd  `cmd:"" help:"Store one of its secrets, read from standard input, encrypted."`
	Rotate  destinationRotateCmd  `cmd:"" help:"Make a new signing secret."`
	Pause   destinationPauseCmd   `cmd:"" help:"Stop sending. Changes wait, and none is lost."`
	Resume  destinationResumeCmd  `cmd:"" help:"Send again after a pause."`
	Retry   destinationRetryCmd   `cmd:"" help:"Try the products that have failed, at once."`
	Resend  destinationResendCmd  `cmd:"" help:"Send products again, whatever it has acknowledged."`
	Remove  destinationRemoveCmd  `cmd:"" help:"Forget a destination. Nothing is sent to it."`
}

// destinationArg is the NAME of the commands that change a destination.
type destinationArg struct {
	Name string `arg:"" help:"The destination."`
}
