package admin

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/sync/singleflight"

	"joorsync/internal/config"
	"joorsync/internal/store/mirror"
)

//go:embed openapi.yaml
var openAPI []byte

// Options is what the API needs.
type Options struct {
	// Mirror should have a pool of its own, so that no number of readers can
	// keep a delivery waiting for a connection.
	Mirror    *mirror.Store
	Accounts  config.Accounts
	PublicURL string   // of the ingress, for the webhooks in /accounts
	Address   net.Addr // where the server listens
	Token     string   // if set, every request must send it
	Log       *slog.Logger
}

type api struct {
	Options
	heads singleflight.Group
}

// API returns the read API. Without a token it serves only on loopback.
func API(options Options) http.Handler {
	a := &api{Options: options}
	mux := http.NewServeMux()
	mux.Handle("/products/{id}", a.atMost(maxProductReaders, a.endpoint(a.product, oneAccount, "at")))
	mux.Handle("/products/{id}/history", a.atMost(maxPageReaders, a.endpoint(a.history, oneAccount, "since", "until", "part", "after", "limit")))
	mux.Handle("/products", a.atMost(maxPageReaders, a.endpoint(a.products, oneAccount, "q", "collection", "at", "after", "limit")))
	mux.Handle("/changes", a.atMost(maxFeedReaders, a.endpoint(a.changes, oneOrAllAccounts, "after", "limit", "wait")))
	mux.Handle("/discrepancies", a.atMost(maxPageReaders, a.endpoint(a.discrepancies, oneOrAllAccounts, "after", "limit")))
	mux.Handle("/accounts", a.endpoint(a.accounts, noAccount))
	mux.HandleFunc("/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.fail(w, r, &apiError{http.StatusNotFound, "no_such_path",
			"the paths are /products, /products/{id}, /products/{id}/history, /changes, /discrepancies, /accounts, /openapi.yaml and /metrics"})
	})
	return a.guard(mux)
}

// request is a call with only known parameters, for an account that exists.
type request struct {
	account   string // empty for all
	productID string
	query     url.Values
}

// scope is what a path's account parameter may be.
type scope int

const (
	noAccount scope = iota
	oneAccount
	oneOrAllAccounts // all is *
)

// endpoint refuses unknown parameters, since a misspelt one would silently read
// the wrong account or the wrong page.
func (a *api) endpoint(answer func(context.Context, request) (any, error), accounts scope, parameters ...string) http.Handler {
	if accounts != noAccount {
		parameters = append([]string{"account"}, parameters...)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body any
		parsed, err := a.parse(r, accounts, parameters)
		if err == nil {
			body, err = answer(r.Context(), parsed)
		}
		if err != nil {
			a.fail(w, r, err)
			return
		}
		reply(w, http.StatusOK, body)
	})
}

// parse answers an unknown account with 400, since a 404 tells a consumer to drop a product.
func (a *api) parse(r *http.Request, accounts scope, parameters []string) (request, error) {
	query, err := parseQuery(r.URL.RawQuery, parameters)
	if err != nil {
		return request{}, err
	}
	account := cmp.Or(query.Get("account"), config.DefaultAccount)
	loaded := a.Accounts.Loaded()
	switch _, known := a.Accounts.Lookup(account); {
	case accounts == noAccount && loaded, account == "*" && accounts == oneOrAllAccounts:
		return request{query: query}, nil
	case account == "*":
		return request{}, badRequest("account: this path takes one account, which /accounts lists")
	case known && accounts != noAccount:
		return request{account, r.PathValue("id"), query}, nil
	case !loaded:
		return request{}, errors.New("the stored accounts are not loaded yet")
	}
	return request{account, r.PathValue("id"), query}, a.checkPurged(r.Context(), account)
}

// checkPurged lets a purged account be read as one without products, or its readers would never get its deletes.
func (a *api) checkPurged(ctx context.Context, account string) error {
	if isText(account) {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		if purged, err := a.Mirror.Accounts.IsPurged(ctx, account); purged || err != nil {
			return err
		}
	}
	return &apiError{http.StatusBadRequest, "unknown_account", fmt.Sprintf("no account %.40q: see joorsync account list", account)}
}
