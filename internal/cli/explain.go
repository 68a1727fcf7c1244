package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type explainCmd struct {
	ProductID string `arg:"" help:"JOOR's ID of the product."`
	Account   string `default:"default" help:"The account that has it."`
	Part      string `default:"all" enum:"all,core,images,colors,prices,collections" help:"Show one part, with its content: core, images, colors, prices or collections."`
	Limit     int    `default:"20" help:"How many of the latest deliveries and repairs to list."`
	JSON      bool   `help:"Print JSON."`
}

func (explainCmd) Help() string {
	return "To find out why a price is wrong: joorsync explain PRODUCT --part prices. It reads only the mirror."
}

// productReport is all that the mirror knows of how a product came to be as it is.
type productReport struct {
	Account      string              `json:"account"`
	ProductID    string              `json:"product_id"`
	State        productState        `json:"state"`
	VersionAt    time.Time           `json:"version_at,omitzero"`
	InDoubtSince time.Time           `json:"in_doubt_since,omitzero"`
	Tombstone    *origin             `json:"tombstone"`
	Parts        []partReport        `json:"parts"`
	Deliveries   []store.LedgerEntry `json:"deliveries"`
	Truncated    bool                `json:"truncated"` // --limit left something out
	Warnings     []string            `json:"warnings"`
	HistoryURL   string              `json:"history_url"`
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
	Hidden    bool            `json:"hidden"` // nothing has named it since the delete
	Content   json.RawMessage `json:"content"`
}

// origin is the delivery or export that set a part, or deleted the product.
type origin struct {
	Kind      string    `json:"kind"`
	ID        string    `json:"id"`
	ArrivedAt time.Time `json:"arrived_at"`
	URL       string    `json:"url"`
}

func (c explainCmd) Validate() error {
	if c.Limit < 1 || c.Limit > 10_000 {
		return errors.New("--limit: must be from 1 to 10000")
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
		r.describe(e, &product, c.Part)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := c.addHistory(ctx, mirror, r); err != nil {
		return err
	}
	if r.State == productAbsent && len(r.Deliveries) == 0 {
		return fmt.Errorf("account %s has never seen product %q: check the ID and --account, or ask JOOR with: %s",
			c.Account, c.ProductID, r.compareCommand())
	}
	subscription, err := mirror.Subscription(ctx, c.Account)
	if err != nil {
		return err
	}
	r.Warnings = lagWarnings(subscription)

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
	r.Truncated = len(r.Deliveries) > c.Limit
	r.Deliveries = r.Deliveries[:min(len(r.Deliveries), c.Limit)]
	return nil
}

func (r *productReport) describe(e *env, p *store.Provenance, only string) {
	r.State, r.VersionAt, r.InDoubtSince = productDeleted, p.Version, p.DoubtAt
	if p.Live() {
		r.State = productLive
	}
	if !p.DeletedAt.IsZero() {
		r.Tombstone = r.origin(e, p.DeletedBy, p.DeletedAt, false)
	}
	for part := range catalog.AllParts.All() {
		if only != "" && only != part.String() {
			continue
		}
		held := p.Parts[part]
		report := partReport{Part: part.String(), VersionAt: held.Version, Content: p.Content[part]}
		if !held.ArrivedAt.IsZero() {
			report.SetBy = r.origin(e, held.Source, held.ArrivedAt, held.FromExport)
			report.Hidden = !p.Live() || !p.Shown().Has(part)
		}
		r.Parts = append(r.Parts, report)
	}
}

func (r *productReport) origin(e *env, source string, at time.Time, fromExport bool) *origin {
	if fromExport {
		return &origin{"export", source, at, e.workflowURL(source)}
	}
	return &origin{"delivery", source, at, e.workflowURL(workflows.DeliveryWorkflowID(r.Account, source))}
}

// lagWarnings names the reasons why JOOR may have changes that no delivery here shows.
func lagWarnings(s store.Subscription) []string {
	warnings := []string{}
	if s.State == "suspended" {
		warnings = append(warnings, "the subscription is suspended, so JOOR is holding changes back: see joorsync status")
	}
	if s.Expired24h != nil && *s.Expired24h > 0 {
		warnings = append(warnings, fmt.Sprintf("JOOR gave up on %d of this account's deliveries in the last 24 hours: see joorsync status", *s.Expired24h))
	}
	return warnings
}

func (r *productReport) compareCommand() string {
	return accountCommand(r.Account, "reconcile") + " --dry-run --product=" + shellWord(r.ProductID)
}
