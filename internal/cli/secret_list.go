package cli

import (
	"cmp"
	"time"

	"joorsync/internal/accounts"
	"joorsync/internal/config"
)

type secretListCmd struct {
	Account *string `placeholder:"NAME" help:"List this account alone, with its unset keys too."`
	JSON    bool    `help:"Print JSON."`
}

func (secretListCmd) Help() string {
	return "It judges by its own environment, so run it with that of the running processes."
}

func (c secretListCmd) Run(all *accounts.Snapshot) error {
	listed := all.All()
	if c.Account != nil {
		account, err := all.Account(*c.Account)
		if err != nil {
			return err
		}
		listed = []config.Account{account}
	}
	var sources []accounts.KeySource
	for _, account := range listed {
		sources = append(sources, all.Sources(account)...)
	}
	if c.JSON {
		return printJSON(sources)
	}
	printSources(sources, len(listed) > 1)
	return nil
}

// printSources leaves out the unset keys of several accounts, which would be most of the table.
func printSources(sources []accounts.KeySource, severalAccounts bool) {
	rows := table{{"ACCOUNT", "KEY", "SOURCE", "STORED AT", "MASTER KEY"}}
	for _, s := range sources {
		storedAt := "-"
		if !s.StoredAt.IsZero() {
			storedAt = s.StoredAt.Format(time.RFC3339)
		}
		if !severalAccounts || s.Source != config.Unset {
			rows.add(s.Account, string(s.Key), string(s.Source), storedAt, cmp.Or(string(s.MasterKey), "-"))
		}
	}
	printTable(rows.withAccountsIf(severalAccounts))
	if severalAccounts {
		notef("Unset keys are left out. --account NAME shows them.\n")
	}
}
