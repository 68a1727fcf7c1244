package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"joorsync/internal/joorsim"
	"joorsync/internal/testenv"
)

// The receiver here is not Slack: it only keeps what it is sent.
func TestTheSlackRecipeMakesAFewMessagesOfABurst(t *testing.T) {
	t.Parallel()
	const products = 150
	var (
		mu       sync.Mutex
		messages []string
	)
	burstOver := make(chan struct{})
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case <-burstOver: // in place of the recipe's minute between two messages
		case <-t.Context().Done():
		}
		mu.Lock()
		defer mu.Unlock()
		messages = append(messages, string(body))
	}))
	t.Cleanup(receiver.Close)
	stack := newAccountsStack(t, testenv.Options{})
	serve, catalog := stack.Serve(), joorsim.NewCatalog(1, products, nil)
	delivered := 0
	deliverAll := func(change func(id string) joorsim.Delivery) {
		for _, id := range catalog.IDs() {
			delivery := change(id)
			inspection{stack.Stack, serve}.post(t, delivery.ID, string(delivery.Body))
		}
		delivered += products
		testenv.Eventually(t, func() error {
			return stack.DB.QueryRow(t.Context(), `SELECT FROM joor.deliveries HAVING count(*) = $1`, delivered).Scan()
		})
	}
	deliverAll(catalog.Publish)
	recipe, err := os.ReadFile("../examples/destinations/slack.yaml")
	require.NoError(t, err)
	added := stack.runWith(strings.Replace(string(recipe), "rate: 1/min", "timeout: 10m", 1), nil, "destination", "add", "prices", "--url", receiver.URL, "--file", "-")
	require.Zero(t, added.Code, added.Stderr)

	dropped := catalog.IDs()[0]
	deliverAll(func(id string) joorsim.Delivery {
		if id == dropped {
			return catalog.Delete(id)
		}
		return catalog.Edit(id, joorsim.SKUs)
	})
	close(burstOver)
	var all string
	testenv.Eventually(t, func() error {
		mu.Lock()
		defer mu.Unlock()
		all = strings.Join(messages, "\n")
		told := 0
		for _, match := range regexp.MustCompile(`JOOR: (\d+) style`).FindAllStringSubmatch(all, -1) {
			count, _ := strconv.Atoi(match[1])
			told += count
		}
		if told != products {
			return fmt.Errorf("the messages tell of %d styles", told)
		}
		return nil
	})
	require.LessOrEqual(t, strings.Count(all, "JOOR: "), 3)
	require.Contains(t, all, "Dropped: ")
	require.Regexp(t, `Price changed: [^:]+: \w+_value \d+\.\d\d → \d+\.\d\d \(`, all)
}
