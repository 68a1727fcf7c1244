package cli

type statusCmd struct{}
