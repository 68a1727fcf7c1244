package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

const meilisearchKey = "a-master-key-for-this-test-alone"

// meilisearch is the URL of a real server.
type meilisearch string

func startMeilisearch(t *testing.T) meilisearch {
	address, dir := testenv.FreeAddress(t), t.TempDir()
	testenv.NewProcess(t, nil, testenv.Tool(t, "meilisearch"), "--no-analytics", "--http-addr", address, "--master-key", meilisearchKey,
		"--db-path", dir+"/data", "--dump-dir", dir+"/dumps", "--max-indexing-memory", "256MiB").Start()
	m := meilisearch("http://" + address)
	testenv.Eventually(t, func() error { return m.get(t, "/health", new(struct{})) })
	return m
}

func (m meilisearch) get(t *testing.T, path string, into any) error {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, string(m)+path, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+meilisearchKey)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", path, reply.Status)
	}
	return json.NewDecoder(reply.Body).Decode(into)
}

// indexed is some fields of the recipe's document.
type indexed struct {
	ProductID string `json:"product_id"`
	Name      string
	Prices    []indexedPrice
}

type indexedPrice struct{ Color, Currency, Wholesale string }

// awaitCatalog waits until the index holds exactly a catalog's products, and some others.
func (m meilisearch) awaitCatalog(t *testing.T, catalog *joorsim.Catalog, others ...indexed) {
	want := map[string]indexed{}
	for _, id := range catalog.IDs() {
		product, _ := catalog.Product(id)
		document := indexed{id, product.Name, []indexedPrice{}}
		for _, price := range product.Prices {
			document.Prices = append(document.Prices, indexedPrice{price.Color, price.Currency, price.Wholesale})
		}
		want[id] = document
	}
	for _, document := range others {
		want[document.ProductID] = document
	}
	testenv.Eventually(t, func() error {
		var page struct{ Results []indexed }
		if err := m.get(t, "/indexes/products/documents?limit=1000", &page); err != nil {
			return err
		}
		for _, got := range page.Results {
			if !assert.ObjectsAreEqual(want[got.ProductID], got) {
				return fmt.Errorf("the index has %v, and should have %v", got, want[got.ProductID])
			}
		}
		if len(page.Results) != len(want) {
			return fmt.Errorf("the index has %d documents, and should have %d", len(page.Results), len(want))
		}
		return nil
	})
}

func TestTheMeilisearchRecipeKeepsAnIndexEqualToTheMirror(t *testing.T) {
	t.Parallel()
	index, stack := startMeilisearch(t), newAccountsStack(t, testenv.Options{})
	s := inspection{stack.Stack, stack.Serve()}
	catalog := joorsim.NewCatalog(1, 30, nil)
	deliver := func(d joorsim.Delivery) { s.send(t, d.ID, string(d.Body)) }
	ids := catalog.IDs()
	for _, id := range ids {
		deliver(catalog.Publish(id))
	}
	odd := indexed{"../admin?x=1", "<!channel> =1+1 Zanzibar", []indexedPrice{}}
	s.send(t, "odd", inspectEvent("created", odd.ProductID, 1, `"core"`, fmt.Sprintf(`"name":%q,"_geo":"nowhere"`, odd.Name)))

	s.MustRun("destination", "add", "search", "--url", string(index)+"/indexes/products", "--file", "../examples/destinations/meilisearch.yaml")
	stored := stack.runWith(meilisearchKey+"\n", nil, "destination", "secret", "search", "api_key")
	require.Zero(t, stored.Code, stored.Stderr)
	index.awaitCatalog(t, catalog, odd)
	var found struct{ Hits []indexed }
	require.NoError(t, index.get(t, "/indexes/products/search?q=zanzibr", &found))
	require.Equal(t, []indexed{odd}, found.Hits)

	deliver(catalog.Create())
	deliver(catalog.Edit(ids[0], joorsim.Core, joorsim.SKUs))
	deliver(catalog.Clear(ids[1], joorsim.SKUs))
	deliver(catalog.Delete(ids[2]))
	deliver(catalog.Delete(ids[3]))
	s.send(t, "odd-gone", `{"event":"product.deleted","data":{"product_id":"../admin?x=1"}}`)
	index.awaitCatalog(t, catalog)
	deliver(catalog.Publish(ids[2]))
	index.awaitCatalog(t, catalog)

	var tasks struct{ Results []struct{ Status string } }
	require.NoError(t, index.get(t, "/tasks?limit=1000", &tasks))
	require.NotEmpty(t, tasks.Results)
	for _, task := range tasks.Results {
		require.NotEqual(t, "failed", task.Status)
	}
	require.NotContains(t, s.serve.Logs(), meilisearchKey)
}
