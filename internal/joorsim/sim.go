// Package joorsim is a stand-in for JOOR, for the demo, the tests and the
// benchmark. It follows what JOOR publishes and our assumptions for the rest:
// none of its payloads, paths or replies was taken from JOOR itself.
//
// It imports no other package of joorsync, so that it is an independent check.
package joorsim

import (
	"cmp"
	"context"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// Options sets up a Sim. The zero value is an empty catalog under JOOR's published limits.
type Options struct {
	Seed        uint64
	Products    int                 // how many exist at the start; nothing is sent for them
	ProductSize func(index int) int // see NewCatalog

	// Brand names the account and its secrets: BRAND-secret, BRAND-user and BRAND-password. The
	// default is "demo".
	Brand string

	// Speedup scales the clock of retries, delays and replays. The default is
	// 1000, at which a delivery's 36 minutes pass in about two seconds.
	Speedup int

	Connections  int // attempts in flight at once; the default is 8, and 1 keeps first attempts in order
	SuspendAfter int // failed attempts in a row that suspend the subscription; 0 is never
	ReplayLimit  int // the largest backlog that a resume replays; the default is 1000

	Credits      int           // for each window; the default is 300
	CreditWindow time.Duration // real time; the default is 300 s

	PageSize  int         // products in a page of the export; the default is 1000
	JSONLines bool        // pages are JSON Lines, unless the paging needs an envelope
	Export    ExportStyle // SetExport changes it later
}

// Sim is JOOR for one account: a catalog, a webhook subscription, and an API on
// a loopback port. It is safe for concurrent use.
type Sim struct {
	*Catalog
	URL string // the base of the API

	opts       Options
	server     *httptest.Server
	fileServer *httptest.Server // serves the files of export jobs
	ctx        context.Context  // ends at Close
	stop       context.CancelFunc
	slots      chan struct{} // one for each attempt in flight
	tasks      sync.WaitGroup

	mu     sync.Mutex
	sub    subscription
	access access
	faults faults
	stats  Stats
	styles []styleChange // one for each call of SetExport
	jobs   map[string]*job
}

// New starts a simulator. It sends nothing until DeliverTo and Send are called.
func New(opts Options) *Sim {
	opts.Brand = cmp.Or(opts.Brand, "demo")
	opts.Speedup = cmp.Or(opts.Speedup, 1000)
	opts.Connections = cmp.Or(opts.Connections, 8)
	opts.ReplayLimit = cmp.Or(opts.ReplayLimit, 1000)
	opts.Credits = cmp.Or(opts.Credits, 300)
	opts.CreditWindow = cmp.Or(opts.CreditWindow, 300*time.Second)
	opts.PageSize = cmp.Or(opts.PageSize, 1000)
	opts.Export.Omit = slices.Clone(opts.Export.Omit)
	s := &Sim{
		Catalog: NewCatalog(opts.Seed, opts.Products, opts.ProductSize),
		opts:    opts,
		slots:   make(chan struct{}, opts.Connections),
		access:  access{tokens: map[string]bool{}},
		jobs:    map[string]*job{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.server = httptest.NewServer(s.routes())
	s.URL = s.server.URL
	s.fileServer = httptest.NewServer(s.fileRoutes())
	return s
}

// Close stops the API and abandons the deliveries under way.
func (s *Sim) Close() {
	s.stop()
	s.server.Close()
	s.fileServer.Close()
	s.tasks.Wait()
}

// Env returns the JOOR_ settings that point joorsync at this simulator. It says
// nothing about paging: `joorsync doctor` finds those settings.
func (s *Sim) Env() map[string]string {
	env := Env()
	env["JOOR_WEBHOOK_SECRET"] = s.credential("secret")
	env["JOOR_TOKEN_URL"] = s.URL + tokenPath
	env["JOOR_API_URL"] = s.URL + apiPath
	env["JOOR_SUBSCRIPTION_URL"] = s.URL + subscriptionPath
	env["JOOR_EXPORT_URL"] = s.URL + exportPath
	env["JOOR_ACCOUNT_ID"] = s.credential("account")
	env["JOOR_CLIENT_ID"] = clientID
	env["JOOR_CLIENT_SECRET"] = clientSecret
	env["JOOR_USERNAME"] = s.credential("user")
	env["JOOR_PASSWORD"] = s.credential("password")
	return env
}

func (s *Sim) credential(kind string) string { return s.opts.Brand + "-" + kind }

// Stats counts what has happened since the start.
type Stats struct {
	Sent      int // deliveries handed to Send or Lose
	Attempts  int
	Failed    int // attempts
	Repeats   int // attempts made after a success
	Expired   int // deliveries
	Abandoned int // deliveries dropped from the backlog with full_resync_advised

	Pending   int // deliveries that are under way now
	Backlog   int // deliveries that wait for a resume now
	Suspended bool

	Calls       Calls
	Credits     int // spent in total
	PeakCredits int // the most spent in one window
	Throttled   int // calls that got 429

	TokenLeaks int // requests to the file server that carried an Authorization header
}

// Calls counts the requests that each endpoint served. Refused requests are not counted.
type Calls struct {
	Token, Subscription, Deliveries, Resume, Products int

	Export    int // pages or jobs of the whole catalog
	Rewalk    int // pages or jobs asked for with product_ids, even if the export ignores them
	JobStatus int // polls of a job
	Download  int // files of jobs
}

// Stats returns the counters as they are now.
func (s *Sim) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	stats.Backlog = len(s.sub.backlog)
	return stats
}

// locked runs change under the lock.
func (s *Sim) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// sleep waits for d on the scaled clock, and reports false if Close came first.
func (s *Sim) sleep(d time.Duration) bool {
	select {
	case <-time.After(d / time.Duration(s.opts.Speedup)):
		return true
	case <-s.ctx.Done():
		return false
	}
}
