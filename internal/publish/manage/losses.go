package manage

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"joorsync/internal/destination"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
)

// mostExamples is how many products stand for a longer list.
const mostExamples = 5

// Product names a product.
type Product struct {
	Account string `json:"account"`
	ID      string `json:"product_id"`
}

func (p Product) String() string { return p.Account + "/" + p.ID }

// Some is a number of products, and a few of them.
type Some struct {
	Count    int       `json:"count"`
	Examples []Product `json:"examples,omitempty"`
}

// add keeps the examples that sort first, so that they do not depend on the order of the calls.
func (s *Some) add(p destination.Product) {
	s.Count++
	s.Examples = append(s.Examples, Product{p.Account, p.ID})
	slices.SortFunc(s.Examples, func(a, b Product) int { return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.ID, b.ID)) })
	s.Examples = slices.Compact(s.Examples)
	s.Examples = s.Examples[:min(len(s.Examples), mostExamples)]
}

// String lists the examples.
func (s Some) String() string {
	var names []string
	for _, p := range s.Examples {
		names = append(names, p.String())
	}
	if s.Count > mostExamples {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// Losses is what a new filter or new accounts would delete at a destination.
type Losses struct {
	Held        int  `json:"held"`
	Deleted     Some `json:"deleted"`
	FilterFails Some `json:"filter_fails"` // these are set aside, and not deleted
}

// TooMany reports whether the update has to be forced. It is false for nil.
func (l *Losses) TooMany() bool { return l != nil && l.Deleted.Count*10 > l.Held }

func (l *Losses) Error() string {
	return fmt.Sprintf("this would delete %d of the %d products that the destination holds (%s)", l.Deleted.Count, l.Held, l.Deleted)
}

// countLosses runs the filter on all that a destination holds, on every core. d has the new settings.
func countLosses(ctx context.Context, mirror *mirror.Store, d destinations.Destination, definition *destination.Definition, progress func(int)) (*Losses, error) {
	var (
		losses Losses
		mu     sync.Mutex
		group  sync.WaitGroup
	)
	held := make(chan destination.Product, 64)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			for p := range held {
				stays, err := d.Covers(p.Account), error(nil)
				if stays {
					stays, err = definition.Matches(ctx, p)
				}
				mu.Lock()
				if err != nil {
					losses.FilterFails.add(p)
				} else if !stays {
					losses.Deleted.add(p)
				}
				mu.Unlock()
			}
		})
	}
	err := mirror.Destinations.EachHeld(ctx, d, func(p destination.Product) error {
		held <- p
		if losses.Held++; progress != nil {
			progress(losses.Held)
		}
		return nil
	})
	close(held)
	group.Wait()
	return &losses, cmp.Or(err, ctx.Err())
}
