package joor

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"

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

func ignoreRow(Row) error { return nil }

func TestHowAnExportEnds(t *testing.T) {
	t.Parallel()
	capped := make([]int, unpagedLimit)
	for i := range capped {
		capped[i] = i
	}
	for name, tc := range map[string]struct {
		pages []string // the last one repeats
		rows  int
		end   Ending
	}{
		"an empty page":                   {[]string{lines(1, 2), lines(3), ""}, 3, EndComplete},
		"nothing at all":                  {[]string{`{"data":[]}`}, 0, EndEmpty},
		"unpaged":                         {[]string{lines(1, 2)}, 2, EndComplete},
		"unpaged and edited meanwhile":    {[]string{lines(1, 2), strings.ReplaceAll(lines(1, 2, 3), "coat", "cape")}, 2, EndComplete},
		"unpaged in no fixed order":       {[]string{lines(1, 2), lines(2, 1)}, 2, EndComplete},
		"unpaged and just under the cap":  {[]string{lines(capped[1:]...)}, unpagedLimit - 1, EndComplete},
		"unpaged and at the cap":          {[]string{lines(capped...)}, unpagedLimit, EndMaybeCutShort},
		"at the cap and led by a new row": {[]string{lines(capped...), lines(-1) + lines(capped[1:]...)}, 2 * unpagedLimit, EndMaybeCutShort},
		"one page as large as the cap":    {[]string{lines(capped...), "[]"}, unpagedLimit, EndComplete},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
				page, _ := strconv.Atoi(r.URL.Query().Get("page"))
				answer(200, tc.pages[min(page, len(tc.pages))-1])(w, r)
			})
			var at ExportCursor
			for at.End == "" {
				var err error
				at, err = f.client.ExportPage(t.Context(), at, nil, ignoreRow)
				require.NoError(t, err)
			}
			require.Equal(t, tc.end, at.End)
			require.Equal(t, tc.rows, at.Rows)
		})
	}
}

func TestConnectionCutBetweenLinesIsNotTheEndOfAPage(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, func(w http.ResponseWriter, r *http.Request) {
		answer(200, lines(1, 2))(w, r)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	from := ExportCursor{Pages: 2, Rows: 20}
	at, err := f.client.ExportPage(t.Context(), from, nil, ignoreRow)
	require.Equal(t, CutShort, kindOf(err))
	require.ErrorContains(t, err, "page 3")
	require.Equal(t, from, at)
}

func TestExportThatIsNotReadyIsNotEmpty(t *testing.T) {
	t.Parallel()
	at, err := newFake(t, nil, answer(202, "")).client.ExportPage(t.Context(), ExportCursor{}, nil, ignoreRow)
	require.ErrorContains(t, err, "JOOR answered 202: not a whole page")
	require.Empty(t, at.End)
}

func TestCallersErrorIsNotBlamedOnJOOR(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil, answer(200, "["+product(1)+"]"))
	ours := errors.New("the database is down")
	_, err := f.client.ExportPage(t.Context(), ExportCursor{}, nil, func(Row) error { return ours })
	require.Same(t, ours, err)
	require.Empty(t, f.ledger.failures)
}

func TestExportKeepsItsURLsQueryAndAddsOurs(t *testing.T) {
	t.Parallel()
	queries := make(chan string, 1)
	export := serve(t, func(_ http.ResponseWriter, r *http.Request) { queries <- r.URL.RawQuery })
	f := newFake(t, config.Values{config.ExportURL: export + "?page_size=500", config.Fields: "page=p,product_ids=ids"}, nil)
	_, err := f.client.ExportPage(t.Context(), ExportCursor{}, []string{"1", "a&b"}, ignoreRow)
	require.NoError(t, err)
	require.Equal(t, "account=222222&ids=1%2Ca%26b&p=1&page_size=500", <-queries)
}
