package cli

import (
	"context"
	"errors"
	"fmt"

	"joorsync/internal/accounts"
	"joorsync/internal/publish/manage"
	"joorsync/internal/reconcile"
	"joorsync/internal/store/mirror"
)

type destinationUpdateCmd struct {
	destinationArg
	definitionFlags
	DryRun bool `help:"Say what would happen, and change nothing."`
	Force  bool `help:"Go on even if over a tenth of what the destination holds is deleted there."`
	JSON   bool `help:"Print JSON."`
}

func (destinationUpdateCmd) Help() string {
	return "The file replaces the whole definition, but the URL and the accounts stay unless it has them. " +
		"Another URL, request, batch or parts sends the catalog again, except with start: now. " +
		"Another filter or other accounts send what now belongs there, and delete what no longer does."
}

func (c destinationUpdateCmd) Run(ctx context.Context, mirror *mirror.Store, vault *accounts.Vault) error {
	if c.URL == nil && c.File == nil {
		return errors.New("give --file, --url or both")
	}
	url, definition, err := c.read(ctx)
	if err != nil {
		return err
	}
	meter := newMeter()
	updated, err := manage.Update(ctx, mirror, vault, manage.Edit{
		Name: c.Name, URL: url, Definition: definition, DryRun: c.DryRun, Force: c.Force,
		Progress: func(checked int) {
			meter.showIfDue(reconcile.Progress{Step: "Checking the products that it holds", Done: checked})
		},
	})
	meter.clear()
	switch _, tooMany := errors.AsType[*manage.Losses](err); {
	case tooMany:
		return fmt.Errorf("%w, so nothing was changed: add --force if you mean it", err)
	case err != nil:
		return c.locate(explainForeignKey(err, c.Name))
	case c.JSON:
		return printJSON(updated)
	}
	printUpdated(updated, c.DryRun)
	return nil
}

// explainForeignKey is forceKeyFlag.allow for the commands whose --force means something else.
func explainForeignKey(err error, name string) error {
	if !errors.Is(err, accounts.ErrForeignKey) {
		return err
	}
	return fmt.Errorf("%w: use the key that the running processes have, or if that key is lost begin with joorsync destination secret %s url --force", err, name)
}

func printUpdated(u manage.Updated, dryRun bool) {
	switch {
	case u.Effect == manage.Unchanged:
		printf("Destination %s is like that already, so nothing was changed.\n", u.Name)
		return
	case dryRun:
		printf("This is a dry run, so nothing was changed. Destination %s would be at %s, for %s, and:\n", u.Name, u.Address, accountsOf(u.State))
	default:
		printf("Updated destination %s. It is at %s, for %s.\n", u.Name, u.Address, accountsOf(u.State))
	}
	if u.NewHost != "" {
		printf("Its products, and any credentials that it has, go to another host: %s.\n", u.NewHost)
	}
	printEffect(u, dryRun)
	printLosses(u.Losses, dryRun)
	noteTrial(u.State, u.Warning)
	if dryRun {
		return
	}
	for _, key := range u.UnusedSecrets {
		printf("Its secret %s is no longer used. To delete it: joorsync destination secret %s %[1]s --unset\n", key, u.Name)
	}
	printWhatNext(u.State)
}

func printEffect(u manage.Updated, dryRun bool) {
	effect := "Nothing that it has taken is sent again"
	switch {
	case u.Effect == manage.SentAgain:
		effect = "The catalog is sent again"
	case u.Effect == manage.JudgedAgain && u.StartNow:
		effect = "The products that it has been sent are judged again, and the others when they next change"
	case u.Effect == manage.JudgedAgain:
		effect = "Each product is judged again: it is sent if it now belongs there, and deleted if it no longer does"
	}
	if !dryRun && u.Effect != manage.SettingsOnly {
		effect += fmt.Sprintf(" (products queued: %d)", u.Queued)
	}
	printf("%s.\n", effect)
}

func printLosses(l *manage.Losses, dryRun bool) {
	if l == nil {
		return
	}
	if l.Deleted.Count > 0 {
		printf("It is sent deletes for %d of the %d products that it holds (%s).\n", l.Deleted.Count, l.Held, l.Deleted)
	}
	if l.FilterFails.Count > 0 {
		printf("The filter fails on %d of the %d products that it holds, which sets them aside (%s).\n", l.FilterFails.Count, l.Held, l.FilterFails)
	}
	if dryRun && l.TooMany() {
		printf("The deletes are over a tenth, so this needs --force.\n")
	}
}
