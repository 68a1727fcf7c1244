package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/joor"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type explainCmd struct {
	ProductID string `arg:"" help:"JOOR's ID of the product."`
	Account   string `default:"default" placeholder:"NAME" help:"The account, if not default."`
	Part      string `default:"all" placeholder:"PART" enum:"all,core,images,colors,prices,collections" help:"Show one part, with its content: core, images, colors, prices or collections."`
	Limit     int    `default:"20" help:"How many of the latest deliveries, repairs and decisions to list."`
	JSON      bool   `help:"Print JSON."`
}

func (explainCmd) Help() string {
	return "To find out why a price is wrong: joorsync explain PRODUCT --part prices. " +
		"It reads only the mirror, and exits with 1 if that has never seen the product."
}

// productReport is all that the mirror knows of how a product came to be as it is.
type productReport struct {
	Account       string               `json:"account"`
	ProductID     string               `json:"product_id"`
	State         productState         `json:"state"`
	VersionAt     time.Time            `json:"version_at,omitzero"`
	InDoubtSince  time.Time            `json:"in_doubt_since,omitzero"`
	Tombstone     *origin              `json:"tombstone"`
	Parts         []partReport         `json:"parts"`
	Deliveries    []store.LedgerEntry  `json:"deliveries"`
	Repairs       []store.Repair       `json:"repairs"`
	Discrepancies []store.Discrepancy  `json:"discrepancies"`
	Dismissed     []store.Discrepancy  `json:"dismissed"`
	Decisions     []store.PastDecision `json:"decisions"`
	Truncated     bool                 `json:"truncated"` // --limit left something out
	Warnings      []string             `json:"warnings"`
	HistoryURL    string               `json:"history_url"`
}

type productState string

const (
	productLive    productState = "live"
	productDeleted productState = "deleted"
	productAbsent  productState = "absent" // something names it, but nothing has been applied
)

type partReport struct {
	Part      string          `json:"part"`
	VersionAt time.Time       `json:"version_at,omitzero"`
	SetBy     *origin         `json:"set_by"`
	ChangedBy string          `json:"changed_by,omitzero"` // an earlier delivery, whose content SetBy only repeated
	Hidden    bool            `json:"hidden"`              // nothing has named it since the delete
	Content   json.RawMessage `json:"content"`
}

func (c explainCmd) Validate() error {
	if c.ProductID == "" {
		return errors.New("give a product ID")
	}
	if c.Limit < 1 || c.Limit > 10_000 {
		return errors.New("--limit must be from 1 to 10000")
	}
	return config.CheckAccountName(c.Account)
}

func (c explainCmd) Run(ctx context.Context, e *env) error {
	if c.Part == "all" {
		c.Part = ""
	}
	mirror, err := e.mirror(ctx)
	if err != nil {
		return err
	}
	r := &productReport{
		Account: c.Account, ProductID: c.ProductID, State: productAbsent, Parts: []partReport{},
		HistoryURL: e.workflowsURL() + "?query=" + url.QueryEscape(workflows.ProductQuery(c.Account, c.ProductID)),
	}
	if product, err := mirror.Provenance(ctx, c.Account, c.ProductID); err == nil {
		r.describe(&product, c.Part)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := c.addHistory(ctx, mirror, r); err != nil {
		return err
	}
	if len(r.Parts)+len(r.Deliveries)+len(r.Discrepancies) == 0 {
		return fmt.Errorf("account %s has never seen product %q: check the ID and --account, or ask JOOR with: %s",
			c.Account, c.ProductID, r.compareCommand())
	}
	if err := r.link(ctx, e, mirror); err != nil {
		return err
	}
	r.creditChanges()
	if r.Warnings, err = lagWarnings(ctx, e, mirror, c.Account); err != nil {
		return err
	}

	if c.JSON {
		return e.printJSON(r)
	}
	r.print(e, c.Part != "")
	return nil
}

func (c explainCmd) addHistory(ctx context.Context, mirror *store.Store, r *productReport) (err error) {
	if r.Deliveries, err = mirror.ProductDeliveries(ctx, c.Account, c.ProductID, c.Part, c.Limit+1); err != nil {
		return err
	}
	if r.Repairs, err = mirror.Repairs(ctx, c.Account, c.ProductID, c.Limit+1); err != nil {
		return err
	}
	if r.Decisions, err = mirror.Decisions(ctx, c.Account, c.ProductID, c.Limit+1); err != nil {
		return err
	}
	r.Truncated = max(len(r.Deliveries), len(r.Repairs), len(r.Decisions)) > c.Limit
	r.Decisions = r.Decisions[:min(len(r.Decisions), c.Limit)]
	r.Deliveries, r.Repairs = r.Deliveries[:min(len(r.Deliveries), c.Limit)], r.Repairs[:min(len(r.Repairs), c.Limit)]

	selection := store.Selection{Account: c.Account, ProductIDs: []string{c.ProductID}}
	if r.Discrepancies, err = mirror.Discrepancies(ctx, selection, int(catalog.NumParts)+1); err != nil {
		return err
	}
	selection.Dismissed = true
	if r.Dismissed, err = mirror.Discrepancies(ctx, selection, int(catalog.NumParts)+1); err != nil {
		return err
	}
	other := func(part string) bool { return c.Part != "" && part != c.Part && part != catalog.Whole.Subject() }
	r.Repairs = slices.DeleteFunc(r.Repairs, func(repair store.Repair) bool { return other(repair.Part) })
	r.Discrepancies = slices.DeleteFunc(r.Discrepancies, func(d store.Discrepancy) bool { return other(d.Part) })
	r.Dismissed = slices.DeleteFunc(r.Dismissed, func(d store.Discrepancy) bool { return other(d.Part) })
	r.Decisions = slices.DeleteFunc(r.Decisions, func(d store.PastDecision) bool { return other(d.Part) })
	return nil
}

func (r *productReport) describe(p *store.Provenance, only string) {
	r.VersionAt, r.InDoubtSince = p.Version, p.DoubtAt
	if !p.DeletedAt.IsZero() {
		r.State, r.Tombstone = productDeleted, newOrigin(p.DeletedBy, p.DeletedAt, false, p.DeleteAccepted)
	}
	if p.Live() {
		r.State = productLive
	}
	for part := range catalog.AllParts.All() {
		if only != "" && only != part.String() {
			continue
		}
		held := p.Parts[part]
		report := partReport{Part: part.String(), VersionAt: held.Version, Content: p.Content[part]}
		if !held.ArrivedAt.IsZero() {
			report.SetBy = newOrigin(held.Source, held.ArrivedAt, held.FromExport, held.Accepted)
			report.Hidden = !p.Live() || !p.Shown().Has(part)
		}
		r.Parts = append(r.Parts, report)
	}
}

// lagWarnings names the reasons why JOOR may have changes that the mirror lacks.
func lagWarnings(ctx context.Context, e *env, mirror *store.Store, name string) ([]string, error) {
	all, err := e.accounts(ctx, mirror)
	if err != nil {
		return nil, err
	}
	account, found := all.Lookup(name)
	if !found {
		return []string{"the account has been removed, so its products are no longer kept up to date"}, nil
	}
	subscription, err := mirror.Subscription(ctx, name)
	if err != nil {
		return nil, err
	}
	reconciliation, err := inspect.ReadReconciliation(ctx, mirror, subscription, name, account.Require(config.Export) == nil)
	if err != nil {
		return nil, err
	}
	warnings := []string{}
	if subscription.State == string(joor.Suspended) {
		warnings = append(warnings, "the subscription is suspended, so JOOR is holding changes back: see joorsync status")
	}
	if reconciliation.ResyncPending {
		warnings = append(warnings, "deliveries to this account were lost, and no reconciliation has covered them yet: see joorsync status")
	}
	return warnings, nil
}

func (r *productReport) compareCommand() string {
	return problems.Command(r.Account, "reconcile") + " --dry-run --product=" + shell.Quote(r.ProductID)
}
