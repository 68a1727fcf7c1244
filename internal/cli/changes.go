package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"joorsync/internal/browse"
	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
	"joorsync/internal/sheet"
	"joorsync/internal/store/history"
	"joorsync/internal/store/mirror"
)

type changesCmd struct {
	Since   periodFlag `placeholder:"TIME" help:"From this time on. A day means its start."`
	Until   periodFlag `placeholder:"TIME" help:"Up to this time. A day means its end."`
	Part    []string   `sep:"none" placeholder:"PART" help:"Only of core, images, colors, prices or collections; or product, for those that came or went."`
	Product []string   `sep:"none" placeholder:"ID" help:"Only of this product. Repeat it, or separate IDs with commas."`
	Field   string     `placeholder:"TEXT" help:"Only the lines of fields whose name has this text, such as wholesale."`
	listFlags
}

func (changesCmd) Help() string { return timeHelp + "The newest change comes first." }

func (c changesCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) (err error) {
	filter := history.Filter{ProductIDs: splitIDs(c.Product), Since: c.Since.Start, Until: c.Until.End}
	if filter.Parts, err = catalog.ParseSubjects(c.Part); err != nil {
		return fmt.Errorf("--part: %w", err)
	}
	if !filter.Until.IsZero() && filter.Until.Before(filter.Since) {
		return errors.New("--until is before --since")
	}
	if filter.Accounts, err = e.accountNames(ctx, c.Account); err != nil {
		return err
	}
	for _, id := range filter.ProductIDs { // a misspelt one would seem never to have changed
		if _, err := browse.ProductInAny(ctx, mirror, filter.Accounts, id, time.Time{}); err != nil {
			return err
		}
	}
	return browse.Read(ctx, mirror, func(catalog browse.Catalog) error {
		found, err := catalog.Changes(ctx, filter)
		if err != nil {
			return err
		}
		found.Field = c.Field
		noteTime("Since", filter.Since)
		noteTime("Until", filter.Until)
		if !filter.Since.IsZero() && filter.Since.Before(found.Begins) {
			notef("The history begins at %s, so earlier changes are not here.\n", localTime(found.Begins))
		}
		return list[browse.Change]{
			noun: "changes", items: found.All(ctx), length: found.Length, sheet: writeChangeSheet,
			table: func(changes iter.Seq2[browse.Change, error]) (table, error) {
				return changeTable(changes, filter.Accounts)
			},
		}.show(ctx, c.listFlags)
	})
}

func changeTable(changes iter.Seq2[browse.Change, error], accounts []string) (table, error) {
	rows := table{{"ACCOUNT", "WHEN", "PRODUCT", "NAME", "PART", "CHANGE"}}
	for c, err := range changes {
		if err != nil {
			return nil, err
		}
		lines := diff.Lines(c.Differences, len(c.Differences))
		for _, line := range orElse(lines, c.Headline()) { // each line has its product, so that grep finds whole answers
			rows.add(c.Account, localTime(c.ChangedAt), c.ProductID, cmp.Or(c.Name, "-"), c.Part, line)
		}
	}
	return rows.withAccountsIf(len(accounts) > 1), nil
}

func writeChangeSheet(ctx context.Context, w io.Writer, o sheet.Options, changes iter.Seq2[browse.Change, error]) ([]string, error) {
	return sheet.WriteChanges(ctx, w, o, asRows(changes, func(c browse.Change) (rows []sheet.Change) {
		row := sheet.Change{
			Seq: c.Seq, ChangedAt: c.ChangedAt, Account: c.Account, ProductID: c.ProductID, Name: c.Name, Part: c.Part,
			Kind: c.Headline(), Source: string(c.Source), SourceID: c.SourceID,
		}
		if len(c.Differences) == 0 {
			return []sheet.Change{row}
		}
		for _, entry := range c.Differences {
			row.Kind, row.Field, row.Where, row.Before, row.After = string(entry.Kind), entry.Field, strings.Join(entry.Where, ", "), entry.Before, entry.After
			rows = append(rows, row)
		}
		return rows
	}))
}
