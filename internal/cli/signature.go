package cli

type signatureCmd struct{}
