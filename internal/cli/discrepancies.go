package cli

import (
	"errors"

	"joorsync/activities"
	"joorsync/internal/reconcile"
)

type discrepanciesCmd struct {
	List    listDiscrepanciesCmd `cmd:"" default:"withargs" help:"Show the open discrepancies of every account, and what differs."`
	Accept  acceptCmd            `cmd:"" help:"Take JOOR's side, except where the mirror has changed since."`
	Dismiss dismissCmd           `cmd:"" help:"Keep our side. A discrepancy comes back only if its values change."`
	Reopen  reopenCmd            `cmd:"" help:"Undo a dismissal."`
}

// discrepancyFlags picks discrepancies in the same way for each subcommand.
type discrepancyFlags struct {
	Product []string        `sep:"none" placeholder:"ID" help:"Those of this product. Repeat it, or separate IDs with commas."`
	Kind    *reconcile.Kind `placeholder:"KIND" help:"Those of this kind: missing, deleted, emptied, missing_key, older, tie or untrusted."`
	All     bool            `help:"All of them."`
	JSON    bool            `help:"Print JSON."`
}

func (f discrepancyFlags) choice(account string) activities.Choice {
	return activities.Choice{Account: account, ProductIDs: splitIDs(f.Product), Kind: valueOf(f.Kind), All: f.All}
}

func (f discrepancyFlags) check(account string) error {
	switch {
	case f.All == (f.Product != nil || f.Kind != nil):
		return errors.New("give --product, --kind or both, or else --all")
	case f.Kind != nil && *f.Kind == "":
		return errors.New("--kind is empty")
	}
	return f.choice(account).Check()
}

func openOrDismissed(dismissed bool) string {
	if dismissed {
		return "dismissed"
	}
	return "open"
}
