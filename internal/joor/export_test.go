package joor

// Every reply here is invented.

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/config"
)

func lines(ids ...int) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(product(id) + "\n")
	}
	return text.String()
}

// enveloped puts products into an envelope, with more members.
func enveloped(more string, ids ...int) string {
	return `{"data":[` + strings.ReplaceAll(strings.TrimSpace(lines(ids...)), "\n", ",") + `]` + more + `}`
}

func ignoreRow(Row) error { return nil }

// replies picks a reply by the query without its account parameter, or else uses "*". A reply may
// begin with a status, and with a line for its Link header.
type replies map[string]string

func (all replies) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	query.Del("account")
	reply, found := all[query.Encode()]
	if !found {
		reply = all["*"]
	}
	reply = strings.ReplaceAll(reply, "HOST", r.Host)
	if link, rest, _ := strings.Cut(reply, "\n"); strings.HasPrefix(link, "<") {
		w.Header().Set("Link", link)
		reply = rest
	}
	status := http.StatusOK
	if _, err := fmt.Sscanf(reply, "%d", &status); err == nil {
		reply = reply[3:]
	}
	answer(status, reply)(w, r)
}

func readToEnd(t *testing.T, c *Client, q Query) (at Place, ids string, err error) {
	t.Helper()
	seen := map[string]bool{}
	for !at.Ended && err == nil {
		require.Less(t, at.Requests, 50)
		at, err = c.ExportPage(t.Context(), at, q, func(row Row) error {
			if p, _ := c.fields.Product(row); !seen[p.ProductID] {
				seen[p.ProductID], ids = true, ids+p.ProductID
			}
			return nil
		})
	}
	return at, ids, err
}

func TestEachWayOfPagingIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	const yes, no = `,"has_more":true`, `,"has_more":false`
	cursors := replies{"cursor=c": enveloped(no, 3), "*": enveloped(yes+`,"next":"c"`, 1, 2)}
	for name, c := range map[string]struct {
		replies        replies
		paging, fields string
		ids, unmet     string
	}{
		"an empty page":            {replies: replies{"page=1": lines(1, 2), "page=2": lines(3)}, ids: "123"},
		"nothing at all":           {replies: replies{"*": `{"data":[]}`}},
		"a 404":                    {replies: replies{"page=1": lines(1), "*": "404"}, ids: "1"},
		"a 204":                    {replies: replies{"page=1": lines(1), "*": "204"}, ids: "1"},
		"a null list":              {replies: replies{"page=1": lines(1), "*": `{"data":null}`}, ids: "1"},
		"a 400 past the total":     {replies: replies{"page=1": enveloped(`,"meta":{"total_count":1}`, 1), "*": "400"}, ids: "1"},
		"from 0":                   {replies: replies{"page=0": lines(1), "page=1": lines(2), "page=2": lines(3)}, ids: "213"},
		"from 0, and only that":    {replies: replies{"page=0": lines(1), "*": "404"}, ids: "1"},
		"page 0 is a 500":          {replies: replies{"page=0": "500", "page=1": lines(1), "page=2": lines(2)}, ids: "12"},
		"a gap that says has_more": {replies: replies{"page=1": enveloped(yes, 1), "page=2": enveloped(yes), "page=3": enveloped(no, 2)}, ids: "12"},
		"has_more for ever":        {replies: replies{"page=1": lines(1), "*": enveloped(yes)}, ids: "1", unmet: `"has_more"`},
		"has_more, then a 404":     {replies: replies{"page=1": lines(1), "page=2": enveloped(yes, 2), "*": "404"}, ids: "12", unmet: `"has_more"`},
		"a cursor beside pages":    {replies: replies{"page=1": enveloped(`,"next":2`, 1), "page=2": enveloped(`,"next":3`, 2), "*": "404"}, ids: "12"},
		"the pages start over":     {replies: replies{"page=2": lines(2), "*": lines(1)}, ids: "12"},
		"no pages":                 {replies: replies{"*": lines(1, 2)}, ids: "12"},
		"no pages, in any order":   {replies: replies{"page=1": lines(1, 2), "*": lines(2, 1)}, ids: "12"},
		"no pages, as set":         {replies: replies{"": lines(1), "*": "400"}, paging: "none", ids: "1"},
		"a Link header":            {replies: replies{"a=1%2C2": lines(2), "*": `<?a=1,2>; rel="next", </>; rel=first` + "\n" + lines(1)}, ids: "12"},
		"a next URL":               {replies: replies{"a=1": enveloped(`,"next":null`, 2), "*": enveloped(`,"links":{"next":"http://HOST/export?a=1"}`, 1)}, ids: "12"},
		"a link to itself":         {replies: replies{"*": enveloped(`,"next":"?a=1"`, 1)}, ids: "1", unmet: `"next"`},
		"a link that has expired":  {replies: replies{"a=1": "404", "*": enveloped(`,"next":"?a=1"`, 1)}, ids: "1", unmet: `"next"`},
		"a link to another host":   {replies: replies{"*": enveloped(`,"next":"http://127.0.0.2:1/?a=1"`, 1)}, ids: "1", unmet: "another host"},
		"a cursor that is not set": {replies: cursors, ids: "12", unmet: `"has_more"`},
		"a cursor":                 {replies: cursors, paging: "cursor", ids: "123"},
		"an offset":                {replies: replies{"skip=0": lines(1, 2), "skip=2": lines(3)}, paging: "offset", fields: "offset=skip", ids: "123"},
		"other names in a row": {
			replies: replies{"page=1": `[{"key":7,"meta":{"at":"2026-03-01T12:00:00Z"}}]`}, fields: "id=key,version_at=meta.at", ids: "7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, config.Values{config.ExportPaging: c.paging, config.Fields: c.fields}, c.replies.ServeHTTP)
			at, ids, err := readToEnd(t, f.client, Query{})
			require.NoError(t, err)
			require.Equal(t, c.ids, ids)
			require.Equal(t, c.unmet == "", at.UnmetPromise == "", at.UnmetPromise)
			require.Contains(t, at.UnmetPromise, c.unmet)
			require.Empty(t, f.shared.failures, "an expected refusal is no error of JOOR's")
		})
	}
}

func TestA404AtTheStartIsAnErrorUnlessProductsWereAskedFor(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{"404", `{"data":null}`} {
		f := newFake(t, nil, replies{"*": reply}.ServeHTTP)
		_, _, err := readToEnd(t, f.client, Query{})
		require.ErrorContains(t, err, "page 1")
		require.Len(t, f.shared.failures, 1)
		_, _, err = readToEnd(t, f.client, Query{ProductIDs: []string{"1"}})
		require.NoError(t, err)
	}
}

func TestAnOutageThatBeginsAtPageZeroIsNotTakenForItsAbsence(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	f := newFake(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) > 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = w.Write([]byte(lines(1)))
	})
	at, _, err := readToEnd(t, f.client, Query{})
	require.ErrorContains(t, err, "502")
	require.Zero(t, at)
}

func TestTheLeastTotalCounts(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, replies{"page=1": enveloped(`,"total":3`, 1), "page=2": enveloped(`,"total":2`, 2), "*": enveloped(`,"total":0`)}.ServeHTTP)
	at, _, err := readToEnd(t, f.client, Query{})
	require.NoError(t, err)
	require.Equal(t, 2, at.Total)
}

func TestAJobsDownloadIsFetchedWithoutTheToken(t *testing.T) {
	t.Parallel()
	requests := make(chan *http.Request, 1)
	files := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests <- r
		answer(200, lines(1, 2))(w, r)
	})
	job := replies{"job=7": `{"status":"running"}`, "*": `202{"job_url":"/jobs?job=7"}`}
	f := newFake(t, nil, job.ServeHTTP)
	at, _, err := readToEnd(t, f.client, Query{})
	require.Equal(t, NotReady, kindOf(err))

	job["job=7"] = `{"status":"FAILED"}`
	_, err = f.client.ExportPage(t.Context(), at, Query{}, ignoreRow)
	require.Equal(t, Unexpected, kindOf(err))

	job["job=7"] = `{"download_url":"` + files + `/f?z=1&sig=a%2Fb"}`
	at, ids, err := readToEnd(t, f.client, Query{})
	require.NoError(t, err)
	require.Equal(t, "12", ids)
	require.Empty(t, at.UnmetPromise)
	download := <-requests
	require.Equal(t, "z=1&sig=a%2Fb", download.URL.RawQuery)
	require.Empty(t, download.Header.Get("Authorization"))
	require.EqualValues(t, f.calls.Load(), f.shared.spent, "the download costs no credit")

	for _, link := range []string{`"ftp://127.0.0.1/f"`, `["a","b"]`} {
		job["job=7"] = `{"download_url":` + link + `}`
		_, _, err = readToEnd(t, f.client, Query{})
		require.ErrorContains(t, err, "not one https URL")
	}
}

func TestConnectionCutBetweenLinesIsNotTheEndOfAPage(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
		answer(200, lines(1, 2))(w, r)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	from := Place{Requests: 2, Pages: 2, Rows: 20}
	at, err := f.client.ExportPage(t.Context(), from, Query{}, ignoreRow)
	require.Equal(t, CutShort, kindOf(err))
	require.ErrorContains(t, err, "page 3")
	require.Equal(t, from, at)
}

func TestExportThatIsNotReadyIsNotEmpty(t *testing.T) {
	t.Parallel()
	at, err := newFake(t, nil, answer(202, "")).client.ExportPage(t.Context(), Place{}, Query{}, ignoreRow)
	require.ErrorContains(t, err, "JOOR answered 202: the export is not ready")
	require.False(t, at.Ended)
}

func TestAnExportLeavesItsWaitingToTheCaller(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		joorsClock := time.Now().Add(time.Hour)
		w.Header().Set("Date", joorsClock.UTC().Format(http.TimeFormat))
		w.Header().Set("Retry-After", joorsClock.Add(7*time.Second).UTC().Format(http.TimeFormat))
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := f.client.ExportPage(t.Context(), Place{}, Query{}, ignoreRow)
	require.Equal(t, 7*time.Second, failureOf(t, err).RetryAfter)
	require.EqualValues(t, 1, f.calls.Load())
}

func TestCallersErrorIsNotBlamedOnJOOR(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, answer(200, "["+product(1)+"]"))
	ours := errors.New("the database is down")
	_, err := f.client.ExportPage(t.Context(), Place{}, Query{}, func(Row) error { return ours })
	require.Same(t, ours, err)
	require.Empty(t, f.shared.failures)
}

func TestExportKeepsItsURLsQueryAndAddsOurs(t *testing.T) {
	t.Parallel()
	queries := make(chan string, 1)
	export := serve(t, func(_ http.ResponseWriter, r *http.Request) { queries <- r.URL.RawQuery })
	f := newFake(t, config.Values{config.ExportURL: export + "?page_size=500", config.Fields: "page=p,product_ids=ids"}, nil)
	_, err := f.client.ExportPage(t.Context(), Place{}, Query{ProductIDs: []string{"1", "a&b"}, FromOne: true}, ignoreRow)
	require.NoError(t, err)
	require.Equal(t, "account=222222&ids=1%2Ca%26b&p=1&page_size=500", <-queries)
}

func TestATrialFindsTheLinesThatReadTheWholeExport(t *testing.T) {
	t.Parallel()
	const renamedRow = `{"product_id":%d,"updated_at":"2026-03-01T12:00:00Z"}`
	for name, c := range map[string]struct {
		replies replies
		set     string
	}{
		"pages":    {replies{"page=1": lines(1, 2), "page=2": lines(3)}, ""},
		"one page": {replies{"*": lines(1, 2, 3)}, ""},
		"a cursor": {
			replies{"cursor=c": enveloped("", 3), "*": enveloped(`,"has_more":true,"next":"c"`, 1, 2)}, "JOOR_EXPORT_PAGING=cursor JOOR_FIELDS=cursor=next",
		},
		"a cursor, and no unknown parameter allowed": {
			replies{"page_token=c": enveloped("", 3), "": enveloped(`,"meta":{"next_page_token":"c"}`, 1, 2), "*": "400"},
			"JOOR_EXPORT_PAGING=cursor JOOR_FIELDS=cursor=meta.next_page_token,cursor_param=page_token",
		},
		"an offset, known only by GET /products": {
			replies{"offset=2": lines(3), "offset=3": "", "*": lines(1, 2)}, "JOOR_EXPORT_PAGING=offset",
		},
		"a job": {
			replies{"job=7": `{"self":"/jobs?job=7","out":{"url":"/file?f=1"}}`, "f=1": lines(1, 2, 3), "*": `202{"poll":"/jobs?job=7"}`},
			"JOOR_FIELDS=download_url=out.url,job_url=poll",
		},
		"other names": {
			replies{"page=2": fmt.Sprintf(`{"items":[`+renamedRow+`]}`, 3), "*": fmt.Sprintf(`{"items":[`+renamedRow+`,`+renamedRow+`]}`, 1, 2)},
			"JOOR_FIELDS=id=product_id,products=items,version_at=updated_at",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial, err := newFake(t, nil, c.replies.ServeHTTP).client.TryExport(t.Context(), 3)
			require.NoError(t, err)
			require.Empty(t, trial.UnmetPromise)
			require.Equal(t, c.set, strings.Join(trial.Set, " "))

			settings := config.Values{}
			for _, line := range trial.Set {
				key, value, _ := strings.Cut(line, "=")
				settings[config.Key(key)] = value
			}
			at, ids, err := readToEnd(t, newFake(t, settings, c.replies.ServeHTTP).client, Query{})
			require.NoError(t, err)
			require.Equal(t, "123", ids+at.UnmetPromise)
		})
	}

	// GET /products lists no more than this first page, so nothing suggests a second.
	longPage := make([]int, 4000)
	for i := range longPage {
		longPage[i] = i
	}
	trial, err := newFake(t, nil, replies{"skip=4000": lines(-1), "*": lines(longPage...)}.ServeHTTP).client.TryExport(t.Context(), 4000)
	require.NoError(t, err)
	require.Equal(t, []string{"JOOR_EXPORT_PAGING=offset", "JOOR_FIELDS=offset=skip"}, trial.Set)

	f := newFake(t, nil, replies{"*": enveloped(`,"has_more":true,"next":"c"`, 1)}.ServeHTTP)
	trial, err = f.client.TryExport(t.Context(), 0)
	require.NoError(t, err)
	require.Contains(t, trial.UnmetPromise, "has_more")
	require.Empty(t, trial.Set)
	require.LessOrEqual(t, f.shared.spent, 25)
}

func TestOtherPagingIsFoundOnlyWhereItGivesOtherProducts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		replies replies
		set     string
	}{
		"an offset":                       {replies{"start=4": lines(5), "*": lines(1, 2, 3, 4)}, "JOOR_EXPORT_PAGING=offset JOOR_FIELDS=offset=start"},
		"an offset, and a shift by one":   {replies{"offset=4": lines(4, 5), "*": lines(1, 2, 3, 4)}, "JOOR_EXPORT_PAGING=offset"},
		"another name for page":           {replies{"p=2": lines(5), "*": lines(1, 2, 3, 4)}, "JOOR_EXPORT_PAGING=page JOOR_FIELDS=page=p"},
		"one page":                        {replies{"*": lines(1, 2, 3, 4)}, ""},
		"one page, with a new first row":  {replies{"skip=4": lines(9, 1, 2, 3, 4), "*": lines(1, 2, 3, 4)}, ""},
		"a 500 for any unknown parameter": {replies{"page=1": lines(1, 2, 3, 4), "page=2": "", "*": "500"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := newFake(t, nil, c.replies.ServeHTTP).client
			end, _, err := readToEnd(t, client, Query{})
			require.NoError(t, err)
			set, err := client.FindOtherPaging(t.Context(), end)
			require.NoError(t, err)
			require.Equal(t, c.set, strings.Join(set, " "))
		})
	}

	t.Run("an outage is no answer", func(t *testing.T) {
		t.Parallel()
		var down atomic.Bool
		client := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
			if down.CompareAndSwap(false, r.URL.Query().Has("offset")); down.Load() {
				answer(http.StatusBadGateway, "")(w, r)
			} else {
				answer(http.StatusOK, lines(1, 2))(w, r)
			}
		}).client
		_, err := client.FindOtherPaging(t.Context(), Place{Pages: 1, Rows: 2})
		require.ErrorContains(t, err, "502")
	})

	t.Run("a page too long for doctor to read is not taken for its own second", func(t *testing.T) {
		t.Parallel()
		ids := make([]int, trialPageRows+1)
		for i := range ids {
			ids[i] = i
		}
		trial, err := newFake(t, nil, answer(http.StatusOK, lines(ids...))).client.TryExport(t.Context(), 4000)
		require.NoError(t, err)
		require.Empty(t, trial.Set)
	})
}

func TestARowIsKnownAgainByANestedIDWhateverElseHasChanged(t *testing.T) {
	t.Parallel()
	hash := func(row string) uint32 { return Fields{"id": "product.id"}.hashID([]byte(row)) }
	require.Equal(t, hash(`{"product":{"id":1,"name":"a"}}`), hash(`{"product":{"id":1,"name":"b"}}`))
	require.NotEqual(t, hash(`{"product":{"id":1}}`), hash(`{"product":{"id":2}}`))
	require.NotEqual(t, hash(`{"product":{"name":"a"}}`), hash(`{"product":{"name":"b"}}`), "rows without an ID")
}
