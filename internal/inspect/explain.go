package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/config"
	"joorsync/internal/starter"
	"joorsync/internal/store/deliveries"
	"joorsync/internal/store/discrepancies"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/products"
	"joorsync/internal/subscription"
)

// ErrNeverSeen says that the mirror has no trace of a product.
var ErrNeverSeen = errors.New("the mirror has never seen the product")

// Question says which product to explain.
type Question struct {
	Account, ProductID string
	Part               string // empty for all parts
	Limit              int    // on each of the lists of deliveries, repairs and decisions
}

// Explanation is a product's state and history in the mirror.
type Explanation struct {
	Account       string                       `json:"account"`
	ProductID     string                       `json:"product_id"`
	State         ProductState                 `json:"state"`
	VersionAt     time.Time                    `json:"version_at,omitzero"`
	InDoubtSince  time.Time                    `json:"in_doubt_since,omitzero"`
	Tombstone     *Origin                      `json:"tombstone"`
	Parts         []Part                       `json:"parts"`
	Deliveries    []deliveries.Entry           `json:"deliveries"`
	Repairs       []Repair                     `json:"repairs"`
	Discrepancies []Discrepancy                `json:"discrepancies"`
	Dismissed     []Discrepancy                `json:"dismissed"`
	Decisions     []discrepancies.PastDecision `json:"decisions"`
	Destinations  []Copy                       `json:"destinations"`
	Truncated     bool                         `json:"truncated"` // the limit left something out
	Warnings      []string                     `json:"warnings"`
	HistoryURL    string                       `json:"history_url"`
}

// ProductState says whether a product is in the mirror.
type ProductState string

// The states of a product.
const (
	Live    ProductState = "live"
	Deleted ProductState = "deleted"
	Absent  ProductState = "absent" // a delivery or discrepancy names it, but nothing has been applied
)

// Part is one part of a product, and where it came from.
type Part struct {
	Part      string          `json:"part"`
	VersionAt time.Time       `json:"version_at,omitzero"`
	SetBy     *Origin         `json:"set_by"`
	ChangedBy string          `json:"changed_by,omitzero"` // an earlier delivery, whose content SetBy only repeated
	Hidden    bool            `json:"hidden"`              // it has not been set since the delete
	Content   json.RawMessage `json:"content"`
}

// Explain reads only the mirror.
func Explain(ctx context.Context, mirror *mirror.Store, accounts AccountLoader, ui UI, q Question) (*Explanation, error) {
	e := &Explanation{
		Account: q.Account, ProductID: q.ProductID, State: Absent, Parts: []Part{},
		HistoryURL: string(ui) + "?query=" + url.QueryEscape(starter.ProductQuery(q.Account, q.ProductID)),
	}
	product, err := mirror.Products.State(ctx, q.Account, q.ProductID)
	if err != nil {
		return nil, err
	} else if product != nil {
		e.describe(product, q.Part)
	}
	if err := e.readHistory(ctx, mirror, q); err != nil {
		return nil, err
	}
	if len(e.Parts)+len(e.Deliveries)+len(e.Discrepancies) == 0 {
		return nil, ErrNeverSeen
	}
	if err := e.linkOrigins(ctx, mirror, ui); err != nil {
		return nil, err
	}
	if err := e.readCopies(ctx, mirror); err != nil {
		return nil, err
	}
	e.findChangedBy()
	e.Warnings, err = lagWarnings(ctx, mirror, accounts, q.Account)
	return e, err
}

func (e *Explanation) describe(p *products.State, onlyPart string) {
	e.VersionAt, e.InDoubtSince = p.Version, p.DoubtAt
	if !p.DeletedAt.IsZero() {
		e.State, e.Tombstone = Deleted, NewOrigin(p.DeletedBy, p.DeletedAt, false, p.DeleteAccepted)
	}
	if p.Live() {
		e.State = Live
	}
	for part := range catalog.AllParts.All() {
		if onlyPart != "" && onlyPart != part.String() {
			continue
		}
		held := p.Parts[part]
		shown := Part{Part: part.String(), VersionAt: held.Version, Content: p.Content[part]}
		if !held.ArrivedAt.IsZero() {
			shown.SetBy = NewOrigin(held.Source, held.ArrivedAt, held.FromExport, held.Accepted)
			shown.Hidden = !p.Live() || !p.Shown().Has(part)
		}
		e.Parts = append(e.Parts, shown)
	}
}

func (e *Explanation) readHistory(ctx context.Context, mirror *mirror.Store, q Question) (err error) {
	if e.Deliveries, err = mirror.Deliveries.OfProduct(ctx, q.Account, q.ProductID, q.Part, q.Limit+1); err != nil {
		return err
	}
	if e.Repairs, err = latestRepairs(ctx, mirror, q.Account, q.ProductID, q.Limit+1); err != nil {
		return err
	}
	if e.Decisions, err = mirror.Discrepancies.Decisions(ctx, q.Account, q.ProductID, q.Limit+1); err != nil {
		return err
	}
	const most = int(catalog.NumParts) + 1 // one for each part, and one for the whole product
	selection := discrepancies.Selection{Account: q.Account, ProductIDs: []string{q.ProductID}}
	if e.Discrepancies, err = Discrepancies(ctx, mirror, selection, most); err != nil {
		return err
	}
	selection.Dismissed = true
	if e.Dismissed, err = Discrepancies(ctx, mirror, selection, most); err != nil {
		return err
	}
	e.Truncated = max(len(e.Deliveries), len(e.Repairs), len(e.Decisions)) > q.Limit
	e.Deliveries, e.Repairs, e.Decisions = firstFew(e.Deliveries, q.Limit), firstFew(e.Repairs, q.Limit), firstFew(e.Decisions, q.Limit)
	other := func(part string) bool {
		return q.Part != "" && part != q.Part && part != catalog.WholeProduct.Subject()
	}
	e.Repairs = slices.DeleteFunc(e.Repairs, func(r Repair) bool { return other(r.Part) })
	e.Discrepancies = slices.DeleteFunc(e.Discrepancies, func(d Discrepancy) bool { return other(d.Part) })
	e.Dismissed = slices.DeleteFunc(e.Dismissed, func(d Discrepancy) bool { return other(d.Part) })
	e.Decisions = slices.DeleteFunc(e.Decisions, func(d discrepancies.PastDecision) bool { return other(d.Part) })
	return nil
}

func firstFew[T any](list []T, limit int) []T { return list[:min(len(list), limit)] }

// lagWarnings names the reasons why JOOR may have changes that the mirror lacks.
func lagWarnings(ctx context.Context, mirror *mirror.Store, load AccountLoader, name string) ([]string, error) {
	accounts, err := load(ctx)
	if err != nil {
		return nil, err
	}
	account, found := accounts.Lookup(name)
	if !found {
		return []string{"the account has been removed, so its products are no longer kept up to date"}, nil
	}
	sub, err := mirror.Subscriptions.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	reconciliation, err := readReconciliation(ctx, mirror, sub, account.Require(config.Export) == nil)
	warnings := []string{}
	if sub.State == subscription.Suspended {
		warnings = append(warnings, "the subscription is suspended, so JOOR is holding changes back: see joorsync status")
	}
	if reconciliation.ResyncPending {
		warnings = append(warnings, "deliveries to this account were lost, and no reconciliation has covered them yet: see joorsync status")
	}
	return warnings, err
}
