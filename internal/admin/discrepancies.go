package admin

import (
	"cmp"
	"context"
	"strings"

	"joorsync/internal/inspect"
	"joorsync/internal/store/discrepancies"
)

type discrepancyPage struct {
	Discrepancies []inspect.Discrepancy `json:"discrepancies"`
	Next          *string               `json:"next"`
}

func (a *api) discrepancies(ctx context.Context, r request) (any, error) {
	after, afterErr := parsePlace(r.query.Get("after"))
	limit, limitErr := r.limit()
	if err := cmp.Or(afterErr, limitErr); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()

	const atOnce = 8 // each can hold two whole products, so few are read beyond the page
	var page discrepancyPage
	for bytes := 0; ; {
		found, err := inspect.Discrepancies(ctx, a.Mirror, discrepancies.Selection{Account: r.account, After: after}, atOnce)
		for _, d := range found {
			if len(page.Discrepancies) == limit || bytes >= maxPageBytes {
				page.Next = new(formatPlace(after))
				return page, nil
			}
			page.Discrepancies, bytes, after = append(page.Discrepancies, d), bytes+len(d.Ours)+len(d.Theirs), d.Key()
		}
		if len(found) < atOnce {
			return page, err
		}
	}
}

// formatPlace puts the product's ID last, since only that can have a colon.
func formatPlace(k discrepancies.Key) string { return k.Account + ":" + k.Part + ":" + k.ProductID }

// parsePlace undoes formatPlace. No text is the start of the list.
func parsePlace(text string) (discrepancies.Key, error) {
	fields := strings.SplitN(cmp.Or(text, "::"), ":", 3)
	if len(fields) < 3 || !isText(text) {
		return discrepancies.Key{}, errBadNext
	}
	return discrepancies.Key{Account: fields[0], Part: fields[1], ProductID: fields[2]}, nil
}
