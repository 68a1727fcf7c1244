package joorsim_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
)

// exportClient reads the export of a simulator with ten products, four to a page.
type exportClient struct {
	*joorsim.Sim
	t      *testing.T
	paging joorsim.Paging
	token  string
}

func startExport(t *testing.T, style joorsim.ExportStyle) exportClient {
	t.Helper()
	sim := start(t, joorsim.Options{Products: 10, PageSize: 4, Export: style}, http.StatusOK)
	return exportClient{sim, t, style.Paging, logIn(t, sim)}
}

func forEachPaging(t *testing.T, test func(*testing.T, joorsim.Paging)) {
	t.Helper()
	for paging := range joorsim.ByJob + 1 {
		t.Run(paging.String(), func(t *testing.T) {
			t.Parallel()
			test(t, paging)
		})
	}
}

func (c exportClient) url(query string) string {
	return c.Env()[export] + "?account=" + c.Env()["JOOR_ACCOUNT_ID"] + query
}

func (c exportClient) get(url string) response { return fetch(c.t, "GET", url, c.token) }

// exportReply has the members of every JSON reply that the export gives.
type exportReply struct {
	Data    []jsontext.Value `json:"data"`
	Next    string           `json:"next"`
	HasMore bool             `json:"has_more"`
	Meta    struct {
		NextToken string `json:"next_token"`
	} `json:"meta"`
	Job struct {
		StatusLink string `json:"status_link"`
	} `json:"job"`
	Result struct {
		File string `json:"file"`
	} `json:"result"`
}

func (c exportClient) parse(r response, status int) (reply exportReply) {
	c.t.Helper()
	require.Equal(c.t, status, r.status, r.body)
	require.NoError(c.t, json.Unmarshal([]byte(r.body), &reply))
	return reply
}

// runJob starts a job, polls it, and returns the URL of its file.
func (c exportClient) runJob(query string) string {
	c.t.Helper()
	link := c.parse(c.get(c.url(query)), http.StatusAccepted).Job.StatusLink
	require.JSONEq(c.t, `{"status":"running"}`, c.get(link).body)
	done := c.get(link)
	require.Contains(c.t, done.body, `"status":"done"`)
	return c.parse(done, http.StatusOK).Result.File
}

func (c exportClient) download(file string) (rows []jsontext.Value, err error) {
	c.t.Helper()
	r := fetch(c.t, "GET", file, "")
	if r.err != nil {
		return nil, r.err
	}
	unzipped, err := gzip.NewReader(strings.NewReader(r.body))
	require.NoError(c.t, err)
	text, err := io.ReadAll(unzipped)
	for line := range strings.Lines(strings.TrimSpace(string(text))) {
		rows = append(rows, jsontext.Value(line))
	}
	return rows, err
}

// walk reads the export to its end, or until a connection is cut.
func (c exportClient) walk(query string) (rows []jsontext.Value, err error) {
	c.t.Helper()
	if c.paging == joorsim.ByJob {
		return c.download(c.runJob(query))
	}
	next := c.url(query + "&page=7") // for the ways that must ignore it
	for n := 0; next != ""; n++ {
		require.Less(c.t, n, 10, "the export does not end")
		switch c.paging {
		case joorsim.ByPage:
			next = c.url(fmt.Sprint(query, "&page=", n+1))
		case joorsim.ByPageFromZero:
			next = c.url(fmt.Sprint(query, "&page=", n))
		case joorsim.ByOffset:
			next = c.url(fmt.Sprint(query, "&page=7&skip=", len(rows)))
		}
		r := c.get(next)
		if r.err != nil {
			return rows, r.err
		}
		page := c.parse(r, http.StatusOK)
		rows = append(rows, page.Data...)
		switch {
		case c.paging == joorsim.ByLinkHeader:
			next = strings.TrimSuffix(strings.TrimPrefix(r.header.Get("Link"), "<"), `>; rel="next"`)
		case c.paging == joorsim.ByNextURL:
			next = page.Next
		case page.HasMore:
			next = c.url(query + "&after=" + page.Meta.NextToken)
		case c.paging == joorsim.ByCursor, c.paging == joorsim.NoPages, len(page.Data) == 0:
			next = ""
		}
	}
	return rows, nil
}

func (c exportClient) products(query string) (products []joorsim.Product) {
	c.t.Helper()
	rows, err := c.walk(query)
	require.NoError(c.t, err)
	for _, row := range rows {
		var p joorsim.Product
		require.NoError(c.t, json.Unmarshal(row, &p))
		products = append(products, p)
	}
	return products
}

// truth returns the catalog's live products.
func (c exportClient) truth() (products []joorsim.Product) {
	for _, id := range c.IDs() {
		p, _ := c.Product(id)
		products = append(products, p)
	}
	return products
}

func TestEachPagingGivesEveryProductOnce(t *testing.T) {
	t.Parallel()
	requests := map[joorsim.Paging]int{
		joorsim.ByPage: 3, joorsim.ByPageFromZero: 3, joorsim.ByOffset: 3,
		joorsim.ByLinkHeader: 2, joorsim.ByNextURL: 2, joorsim.ByCursor: 2,
		joorsim.NoPages: 1, joorsim.ByJob: 1,
	}
	forEachPaging(t, func(t *testing.T, paging joorsim.Paging) {
		c := startExport(t, joorsim.ExportStyle{Paging: paging})
		require.Equal(t, c.truth(), c.products(""))

		c.Delete("100002")
		c.Delete("100009") // the last page is now a full one
		before := c.Stats().Calls.Export
		require.Equal(t, c.truth(), c.products(""))
		require.Equal(t, requests[paging], c.Stats().Calls.Export-before)
		require.Zero(t, c.Stats().Calls.Rewalk)
	})
}

func TestEachPagingFiltersUnlessItIgnoresTheFilter(t *testing.T) {
	t.Parallel()
	forEachPaging(t, func(t *testing.T, paging joorsim.Paging) {
		const filter = "&product_ids=100003,100004,100005,100006,100007,7"
		c := startExport(t, joorsim.ExportStyle{Paging: paging})
		require.Equal(t, c.truth()[2:7], c.products(filter))
		c.SetExport(joorsim.ExportStyle{Paging: paging, IgnoresFilter: true})
		require.Equal(t, c.truth(), c.products(filter))
		require.Positive(t, c.Stats().Calls.Rewalk)
		require.Zero(t, c.Stats().Calls.Export)
	})
}

func TestStopAfterShortensOnlyTheUnfilteredExport(t *testing.T) {
	t.Parallel()
	forEachPaging(t, func(t *testing.T, paging joorsim.Paging) {
		c := startExport(t, joorsim.ExportStyle{Paging: paging, StopAfter: 5})
		require.Equal(t, c.truth()[:5], c.products(""))
		require.Equal(t, c.truth(), c.products("&product_ids="+strings.Join(c.IDs(), ",")))
	})
}

func TestEachPagingCanBeBrokenAndStalled(t *testing.T) {
	t.Parallel()
	forEachPaging(t, func(t *testing.T, paging joorsim.Paging) {
		c := startExport(t, joorsim.ExportStyle{Paging: paging})
		page := 2
		if paging == joorsim.NoPages || paging == joorsim.ByJob {
			page = 1
		}
		c.BreakExport(page)
		rows, err := c.walk("")
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		require.Len(t, rows, 4*(page-1))
		c.BreakExport(0)

		before := c.truth()
		reached, release := c.StallExport(page)
		go func() {
			<-reached
			c.Edit("100005", joorsim.Core)
			release()
		}()
		require.Equal(t, before, c.products(""))
		require.NotEqual(t, before, c.truth())
	})
}

func TestEndingAnswersOnlyForAPageAfterTheLast(t *testing.T) {
	t.Parallel()
	const empty = `{"data":[],"errors":[]}`
	for end, want := range map[joorsim.Ending]response{
		joorsim.EmptyPage: {status: 200, body: empty},
		joorsim.NotFound:  {status: 404, body: "past the end"},
		joorsim.NoContent: {status: 204},
		joorsim.NullList:  {status: 200, body: `{"data":null}`},
	} {
		for paging, query := range map[joorsim.Paging]string{
			joorsim.ByPage: "&page=4", joorsim.ByPageFromZero: "&page=3", joorsim.ByOffset: "&skip=10",
		} {
			c := startExport(t, joorsim.ExportStyle{Paging: paging, End: end})
			got := c.get(c.url(query))
			require.Equal(t, want.status, got.status, "%s %s", paging, end)
			require.Contains(t, got.body, want.body)
		}
		c := startExport(t, joorsim.ExportStyle{End: end})
		require.JSONEq(t, empty, c.get(c.url("&page=1&product_ids=7")).body)
	}
}

func TestBadPlaceInTheExportGets400(t *testing.T) {
	t.Parallel()
	for paging, query := range map[joorsim.Paging]string{
		joorsim.ByPage: "&page=0", joorsim.ByPageFromZero: "&page=-1", joorsim.ByOffset: "&skip=x", joorsim.ByCursor: "&after=4",
	} {
		c := startExport(t, joorsim.ExportStyle{Paging: paging})
		require.Equal(t, http.StatusBadRequest, c.get(c.url(query)).status, paging)
	}
}

func TestTotalCountsWhatStopAfterHides(t *testing.T) {
	t.Parallel()
	c := startExport(t, joorsim.ExportStyle{})
	require.NotContains(t, c.get(c.url("&page=1")).body, `"total"`)
	c.SetExport(joorsim.ExportStyle{Paging: joorsim.ByNextURL, Total: true, StopAfter: 4})
	require.Contains(t, c.get(c.url("")).body, `"next":null,"total":10}`)
	require.Contains(t, c.get(c.url("&product_ids=100001,7")).body, `"total":1}`)
}

func TestLaggingExportShowsTheOldCatalogWhileProductsStayLive(t *testing.T) {
	t.Parallel()
	forEachPaging(t, func(t *testing.T, paging joorsim.Paging) {
		c := startExport(t, joorsim.ExportStyle{Paging: paging, Lag: time.Hour})
		before := c.truth()
		c.Tie("100001", joorsim.SKUs)
		c.Delete("100002")
		created := c.Create().ProductID
		require.Equal(t, before, c.products(""))

		listed := reply(t, c.Sim, "GET", "JOOR_API_URL", "/products")
		require.Contains(t, listed, created)
		require.NotContains(t, listed, "100002")

		c.SetExport(joorsim.ExportStyle{Paging: paging, Lag: time.Nanosecond})
		require.Equal(t, c.truth(), c.products(""))
	})
}

func TestOmitRemovesItsFieldsAndNoOthers(t *testing.T) {
	t.Parallel()
	c := startExport(t, joorsim.ExportStyle{Omit: []string{"description", "prices.retail_value", "colors.skus.barcode", "collections", "colors.name"}})
	require.NotRegexp(t, "description|retail_value|barcode|collections", c.get(c.url("&page=1")).body)

	want := c.truth()
	for i := range want {
		p := &want[i]
		p.Description, p.Collections = "", nil
		for j := range p.Prices {
			p.Prices[j].Retail = ""
		}
		for j, color := range p.Colors {
			p.Colors[j].Name = ""
			for k := range color.SKUs {
				color.SKUs[k].Barcode = ""
			}
		}
	}
	require.Equal(t, want, c.products(""))
}

func TestExtraAddsAFieldToEveryRowAndImage(t *testing.T) {
	t.Parallel()
	c := startExport(t, joorsim.ExportStyle{})
	require.NotRegexp(t, "export_status|cdn", c.get(c.url("&page=1")).body)
	c.SetExport(joorsim.ExportStyle{Extra: true})
	body := c.get(c.url("&page=1")).body
	require.Equal(t, 4, strings.Count(body, `"export_status":"published"`))
	require.Equal(t, strings.Count(body, `"position"`), strings.Count(body, `"cdn":"eu"`))
	require.Equal(t, c.truth(), c.products(""))
}

func TestJobFileNeedsItsSignatureAndCountsLeakedTokens(t *testing.T) {
	t.Parallel()
	c := startExport(t, joorsim.ExportStyle{Paging: joorsim.ByJob})
	file := c.runJob("")
	require.NotContains(t, file, c.URL+"/")
	credits := c.Stats().Credits

	unsigned, _, _ := strings.Cut(file, "?")
	require.Equal(t, http.StatusForbidden, fetch(t, "GET", unsigned, "").status)
	require.Equal(t, http.StatusOK, fetch(t, "GET", file, "").status)
	require.Zero(t, c.Stats().TokenLeaks)

	c.get(file)
	c.get(unsigned)
	require.Equal(t, 2, c.Stats().TokenLeaks)
	require.Equal(t, credits, c.Stats().Credits)
	require.Equal(t, joorsim.Calls{Token: 1, Export: 1, JobStatus: 2, Download: 2}, c.Stats().Calls)
}

func TestRandomStylesCoverEveryPagingAndMixTheRest(t *testing.T) {
	t.Parallel()
	var all string
	for seed := range uint64(400) {
		style := joorsim.RandomExportStyle(seed, time.Second)
		require.Equal(t, style, joorsim.RandomExportStyle(seed, time.Second))
		require.Equal(t, joorsim.Paging(seed%8), style.Paging)
		require.LessOrEqual(t, len(style.Omit), 2)
		all += style.String() + "\n"
	}
	for word, times := range map[string]int{
		"Total": 200, "IgnoresFilter": 100, "Lag=1s": 200, "Omit=": 200, "Extra": 200, "barcode": 75, "End=NotFound": 38,
	} {
		require.InEpsilon(t, times, strings.Count(all, word), 0.3, word)
	}
	require.NotContains(t, all, "StopAfter")
}
