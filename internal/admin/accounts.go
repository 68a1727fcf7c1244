package admin

import (
	"context"

	"joorsync/internal/inspect"
)

type accountList struct {
	Accounts []inspect.AccountSummary `json:"accounts"`
}

func (a *api) accounts(context.Context, request) (any, error) {
	return accountList{inspect.AccountSummaries(a.Accounts, a.PublicURL)}, nil
}
