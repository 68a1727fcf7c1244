package doctor_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/internal/config"
	"joorsync/internal/inspect/doctor"
	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

const (
	fail = doctor.Fail
	warn = doctor.Warn
	off  = doctor.Off
	skip = doctor.Skipped
)

func set(name, value string) func(*patient) { return func(p *patient) { p.env[name] = value } }

// answer has the simulator give a reply to the calls whose URL holds a text.
func answer(inURL string, status int, body string) func(*patient) {
	return func(p *patient) {
		p.sim.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.Contains(r.URL.String(), inURL) {
				return false
			}
			w.WriteHeader(status)
			_, _ = fmt.Fprint(w, body)
			return true
		})
	}
}

func withoutLogin(login doctor.Status, more statuses) statuses {
	all := statuses{"login": login, "joor_clock": skip, "subscription": skip, "attempts": skip, "export": skip, "rewalk": skip, "products": skip}
	maps.Copy(all, more)
	return all
}

func skewed(by time.Duration) func(*patient) {
	return func(p *patient) { p.options.Now = func() time.Time { return time.Now().Add(by) } }
}

// faults lists every check that does not pass with each fault, and a text of its report.
var faults = map[string]struct {
	cause func(*patient)
	want  statuses
	says  string
}{
	"no DATABASE_URL":    {set("DATABASE_URL", ""), statuses{"mirror": fail, "clock": skip, "master_key": skip}, "Set DATABASE_URL"},
	"unmigrated mirror":  {func(p *patient) { p.env["DATABASE_URL"] = testenv.Database(p) }, statuses{"mirror": fail, "clock": skip, "master_key": skip}, "joorsync migrate"},
	"inbox is down":      {func(p *patient) { p.env["INBOX_DATABASE_URL"] = "postgres://u@" + testenv.FreeAddress(p) }, statuses{"inbox": fail}, "in INBOX_DATABASE_URL"},
	"malformed key":      {set("JOORSYNC_MASTER_KEY", "short"), statuses{"master_key": fail}, "32 bytes"},
	"no master key":      {set("JOORSYNC_MASTER_KEY", ""), statuses{"master_key": off}, "none is needed"},
	"unknown namespace":  {func(p *patient) { p.temporal.Namespace = "nowhere" }, statuses{"temporal": fail, "worker": skip, "search_attributes": skip}, "namespace create"},
	"unused namespace":   {func(p *patient) { p.temporal.Namespace = testenv.Temporal(p).Name }, statuses{"worker": fail, "search_attributes": fail}, "search-attribute create"},
	"clock is behind":    {skewed(-10 * time.Minute), statuses{"clock": fail, "joor_clock": fail}, "behind JOOR's"},
	"clock is ahead":     {skewed(10 * time.Minute), statuses{"clock": fail, "joor_clock": fail, "worker": fail}, "ahead of PostgreSQL's"},
	"bad signed content": {set("JOOR_SIGNED_CONTENT", "{timestamp}"), statuses{"webhooks": fail, "public_url": skip}, "JOOR_SIGNED_CONTENT"},
	"half a scheme":      {set("JOOR_SIGNATURE_HEADER", ""), statuses{"webhooks": warn, "public_url": skip}, "Set JOOR_SIGNATURE_HEADER"},
	"no signed time":     {set("JOOR_SIGNED_CONTENT", "{body}"), statuses{"webhooks": warn}, "old request"},
	"no public URL":      {set("JOORSYNC_PUBLIC_URL", ""), statuses{"public_url": warn}, "not resumed"},
	"wrong password":     {set("JOOR_PASSWORD", "mistyped"), withoutLogin(fail, nil), "invalid_grant"},
	"unknown JOOR_ENV":   {set("JOOR_ENV", "staging"), withoutLogin(fail, nil), "sandbox or production"},
	"suspended":          {func(p *patient) { p.sim.Suspend() }, statuses{"subscription": fail}, "suspended"},
	"expired deliveries": {func(p *patient) { p.sim.Lose(p.sim.Create()) }, statuses{"subscription": warn}, "last 24 hours: 1"},
	"other status field": {answer("/subscription?", 200, `{"state":"on"}`), statuses{"subscription": fail}, "JOOR_FIELDS"},
	"attempts fail":      {answer("/deliveries", 500, `oops`), statuses{"attempts": fail}, "at JOOR"},
	"rows of no product": {answer("/export", 200, `{"data":[{"id":"1"}]}`), statuses{"export": fail, "rewalk": skip, "products": skip}, "version_at"},
	"empty export":       {answer("/export", 200, `{"data":[]}`), statuses{"export": warn, "rewalk": skip, "products": skip}, "is empty"},
	"filter finds none":  {answer("&product_ids=", 200, `{"data":[]}`), statuses{"rewalk": fail, "products": warn}, "product_ids=NAME"},
	"filter is ignored":  {set("JOOR_FIELDS", "product_ids=unknown"), statuses{"rewalk": warn}, "ignores"},
	"no live products":   {answer("/products", 404, `gone`), statuses{"products": fail}, "JOOR_API_URL"},
	"quoted secret":      {set("JOOR_WEBHOOK_SECRET", `"demo-secret"`), statuses{"quotes": fail}, "value of JOOR_WEBHOOK_SECRET"},
	"quoted token":       {set("JOORSYNC_ADMIN_TOKEN", "'demo-secret'\r"), statuses{"quotes": fail}, "value of JOORSYNC_ADMIN_TOKEN"},
	"quoted API key":     {set("TEMPORAL_API_KEY", `"demo-secret"`), statuses{"quotes": fail}, "value of TEMPORAL_API_KEY"},
	"quoted password":    {set("JOOR_PASSWORD", `"demo-password"`), withoutLogin(fail, statuses{"quotes": warn}), "value of JOOR_PASSWORD"},
	"another's quotes":   {set("PROMPT", `"> "`), statuses{}, ""},
	"stored quotes": {
		func(p *patient) {
			p.env["JOOR_WEBHOOK_SECRET"] = `"demo-secret"`
			p.storeSecret(config.WebhookSecret)
			delete(p.env, "JOOR_WEBHOOK_SECRET")
		},
		statuses{"quotes": fail}, "the stored default/JOOR_WEBHOOK_SECRET",
	},
	"unknown account": {
		func(p *patient) { p.options.Account = "nobody" }, statuses{"account": fail}, "account list",
	},
	"wrong account ID": {
		set("JOOR_ACCOUNT_ID", "7"), statuses{"subscription": fail, "attempts": fail, "export": fail, "rewalk": skip, "products": skip}, "Check JOOR_ACCOUNT_ID",
	},
	"bad Temporal settings": {
		func(p *patient) {
			p.options.Temporal = func() (client.Options, error) { return client.Options{}, errors.New("no such certificate") }
		},
		statuses{"temporal": fail, "worker": skip, "search_attributes": skip}, "no such certificate",
	},
	"public URL redirects": {
		func(p *patient) {
			proxy := httptest.NewServer(http.RedirectHandler(p.env["JOORSYNC_PUBLIC_URL"]+"/readyz", http.StatusFound))
			p.Cleanup(proxy.Close)
			p.env["JOORSYNC_PUBLIC_URL"] = proxy.URL
		},
		statuses{"public_url": fail}, "302",
	},
	"wrong master key": {
		func(p *patient) { p.storeSecret(config.Password); p.env["JOORSYNC_MASTER_KEY"] = otherMasterKey },
		withoutLogin(fail, statuses{"master_key": fail}), "cannot decrypt default/JOOR_PASSWORD",
	},
	"unfinished rotation": {
		func(p *patient) {
			p.storeSecret(config.Password)
			p.env["JOORSYNC_MASTER_KEY"], p.env["JOORSYNC_MASTER_KEY_PREVIOUS"] = otherMasterKey, masterKey
		},
		statuses{"master_key": warn}, "secret reencrypt",
	},
	"every feature is off": {
		func(p *patient) {
			maps.DeleteFunc(p.env, func(name, _ string) bool { return strings.HasPrefix(name, "JOOR_") })
		},
		withoutLogin(off, statuses{"webhooks": off, "public_url": skip}), "Set JOOR_WEBHOOK_SECRET",
	},
}

func TestEachCheckPassesAndFails(t *testing.T) {
	t.Parallel()
	installation := healthy(t)
	well := installation.copyFor(t)
	var report doctor.Report
	testenv.Eventually(t, func() error {
		if report = well.examine(t.Context()); len(notOK(report)) > 0 {
			return fmt.Errorf("%+v", report)
		}
		return nil
	})
	require.True(t, report.OK)

	canFail := map[string]bool{}
	for name, fault := range faults {
		for check, status := range fault.want {
			canFail[check] = canFail[check] || status == fail
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := installation.copyFor(t)
			p.options.Environment = p.env
			fault.cause(p)
			report := p.examine(t.Context())

			require.Equal(t, fault.want, notOK(report), "%+v", report)
			require.Equal(t, !slices.Contains(slices.Collect(maps.Values(fault.want)), fail), report.OK)
			require.Contains(t, fmt.Sprint(report), fault.says)
			require.NotContains(t, fmt.Sprint(report), joorsim.Secret)
			for _, f := range report.Checks {
				require.Equal(t, f.Status != doctor.OK && f.Status != skip, f.Remedy != "", "the remedy of %+v", f)
			}
			require.Zero(t, p.sim.Stats().Calls.Resume)
			credits := 10
			if fault.want["products"] == fail { // then only trying other ways can tell whether the export has a second page
				credits += 5
			}
			require.LessOrEqual(t, p.sim.Stats().Credits, credits)
		})
	}
	for _, f := range report.Checks {
		require.True(t, canFail[f.Check], "no fault makes %s fail", f.Check)
	}
}

func TestWorkerThatHasJustStoppedFails(t *testing.T) {
	t.Parallel()
	installation := healthy(t)
	p := installation.copyFor(t)
	delete(p.env, "JOOR_PASSWORD") // the API has no part in this
	delivery := p.sim.Create()
	awaitReport := func(text string) {
		testenv.Eventually(t, func() error {
			joorsim.Post(t.Context(), p.env["JOORSYNC_PUBLIC_URL"]+"/webhooks/joor", delivery) // for a workflow to query
			if report := fmt.Sprint(p.examine(t.Context())); !strings.Contains(report, text) {
				return errors.New(report)
			}
			return nil
		})
	}
	awaitReport("answers a query")
	installation.stop()
	p.options.Timeout = time.Second
	awaitReport("none takes a query now")
}

func TestSilentServersEachFailAtTheTimeLimit(t *testing.T) {
	t.Parallel()
	namespace := testenv.Temporal(t)
	temporal := testenv.NewProxy(t, namespace.Address)
	postgres, url := testenv.ProxyDatabase(t, testenv.Database(t))
	temporal.Freeze()
	postgres.Freeze()
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(silent.Close)

	p := (&patient{env: map[string]string{}}).copyFor(t)
	p.temporal.HostPort, p.temporal.Namespace = temporal.Address, namespace.Name
	p.env["DATABASE_URL"], p.env["JOORSYNC_PUBLIC_URL"], p.env["JOOR_TOKEN_URL"] = url, silent.URL, silent.URL
	p.options.Timeout = 300 * time.Millisecond

	var timedOut []string
	for _, f := range p.examine(t.Context()).Checks {
		if f.Status == fail && strings.HasPrefix(f.Detail, "no answer within 300ms") {
			timedOut = append(timedOut, f.Check)
		}
	}
	require.Equal(t, []string{"mirror", "inbox", "temporal", "public_url", "login"}, timedOut)
}
