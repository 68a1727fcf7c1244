package cli

type deliveryCmd struct{}
