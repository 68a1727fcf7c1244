package problems

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/inspect"
	"joorsync/internal/store/inbox"
)

// refusalRule describes one of the ingress's reasons for a 503.
type refusalRule struct {
	kind Kind
	// signed means that the request had JOOR's signature headers, which a scanner does not send.
	signed        bool
	cause, remedy string
}

var refusalRules = map[string]refusalRule{
	"signature":       {SignaturesRefused, true, "the signature does not match", "Check JOOR_WEBHOOK_SECRET, or run joorsync signature detect."},
	"timestamp":       {SignaturesRefused, true, "the signed time is too far from our clock", "Set this machine's clock right."},
	"header":          {SignaturesRefused, false, "a signature header is missing or unreadable", "If the sender is JOOR, run joorsync signature detect."},
	"not_configured":  {SignaturesRefused, false, "the signature settings are missing or invalid", "Run joorsync doctor, which names them."},
	"unknown_account": {SignaturesRefused, false, "the URL names no account", "If the sender is JOOR, correct the subscription's URL or run joorsync account add."},
	"storage":         {DeliveriesRefused, true, "neither Temporal nor the inbox could store the body", "Bring up either one."},
	"too_large":       {DeliveriesRefused, true, "the body is over the limit", "Run joorsync reconcile for the change that it held."},
	"incomplete":      {DeliveriesRefused, true, "the body broke off", "Check the network and the proxy."},
	"overloaded":      {DeliveriesRefused, true, "too many large bodies were in flight", "Filter the traffic at the proxy, or add an ingress."},
	"internal":        {DeliveriesRefused, true, "of an internal error", "Read the ingress's log, and check TMPDIR."},
}

const (
	// For stillAccepting after a 200, refused requests are assumed not to be JOOR's.
	stillAccepting = 2 * time.Minute
	// From this many requests on, the sender seems to retry, as JOOR does.
	retries = 3
	// signedRefusalKept covers a night without webhooks, since the secret is still wrong afterwards.
	signedRefusalKept = 24 * time.Hour
)

func refusals(r inspect.Status) (list []Problem) {
	for _, refused := range sumRefusals(unresolved(r)) {
		if rule := refusalRules[refused.Reason]; rule.signed || refused.Requests >= retries {
			list = append(list, Problem{
				Kind: rule.kind, Account: refused.Account, Subject: refused.Reason, Since: &refused.FirstAt,
				Sentence: fmt.Sprintf("The ingress has refused %s because %s, and has accepted none since.",
					counted(refused.Requests, math.MaxInt, "webhook", "webhooks"), rule.cause),
				Remedy: rule.remedy + " JOOR gives up on a delivery after about 36 minutes.",
			})
		}
	}
	return list
}

// unresolved returns the recent refusals that no accepted webhook has followed.
func unresolved(r inspect.Status) (all []inbox.Refusals) {
	accepted := map[string]time.Time{} // by any ingress; under "", for any account
	for _, p := range r.Processes {
		for account, at := range p.Accepted {
			accepted[account], accepted[""] = catalog.Latest(accepted[account], at), catalog.Latest(accepted[""], at)
		}
	}
	for _, p := range r.Processes {
		for _, refused := range p.Refusals {
			rule, known := refusalRules[refused.Reason]
			kept, last := inspect.RefusalGap, accepted[refused.Account]
			if rule.signed {
				kept = signedRefusalKept
			}
			if rule.signed && refused.Requests >= retries && running(p, r.At) {
				last = p.Accepted[refused.Account] // this ingress may have other settings than the rest
			}
			if known && r.At.Sub(refused.LastAt) <= kept && last.Before(refused.LastAt) && r.At.Sub(last) >= stillAccepting {
				all = append(all, refused)
			}
		}
	}
	return all
}

// sumRefusals adds up those of one account and reason.
func sumRefusals(all []inbox.Refusals) (sums []inbox.Refusals) {
	slices.SortFunc(all, func(a, b inbox.Refusals) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Reason, b.Reason), a.FirstAt.Compare(b.FirstAt))
	})
	for _, refused := range all {
		if n := len(sums) - 1; n >= 0 && sums[n].Account == refused.Account && sums[n].Reason == refused.Reason {
			sums[n].Requests += refused.Requests
		} else {
			sums = append(sums, refused)
		}
	}
	return sums
}
