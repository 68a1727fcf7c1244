package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"joorsync/activities"
	"joorsync/internal/sheet/sheettest"
	"joorsync/internal/testenv"
	"joorsync/workflows"
)

// newShop is a mirror whose three products came ten days ago. Since then one has a new name and price, and one has left.
// The shapes inside its lists are made up.
func newShop(t *testing.T, env ...string) inspection {
	stack := testenv.NewStack(t, testenv.Options{})
	s := inspection{stack, stack.Serve(env...)}
	const all = `"core","skus","collection_membership"`
	product := func(name, wholesale, retail, collection string) string {
		return fmt.Sprintf(`"name":"%s","colors":[{"name":"Écru","skus":[{"size":"3-4","barcode":"0071234567890"}]}],
			"prices":[{"color":"Écru","currency":"EUR","wholesale_value":%q,"retail_value":%q}],"collections":[{"name":%q}]`, name, wholesale, retail, collection)
	}
	s.send(t, "shirt", inspectEvent("created", "100042", 1, all, product("Linen Shirt", "60.00", "140.00", "Fall 2027")))
	s.send(t, "coat", inspectEvent("created", "100043", 1, all, product(`=1+1 \u001b[2JCoat`, "190.00", "450.00", "Pre-Fall 2027")))
	s.send(t, "dress", inspectEvent("created", "100044", 1, all, product("Linen Dress", "90.00", "210.00", "Fall 2027")))
	_, err := s.DB.Exec(t.Context(), `
		UPDATE joor.revisions SET changed_at = changed_at - interval '10 days';
		UPDATE joor.history_start SET begins_at = begins_at - interval '10 days'`)
	require.NoError(t, err)
	s.send(t, "dearer", inspectEvent("updated", "100042", 2, all, product("Søren Linen Shirt", "62.00", "145.00", "Fall 2027")))
	s.send(t, "gone", `{"event":"product.deleted","data":{"product_id":"100044"}}`)
	return s
}

func TestTheManualsFiveQuestionsAreAnswered(t *testing.T) {
	t.Parallel()
	s, dir := newShop(t), t.TempDir()
	page, err := os.ReadFile("../docs/history.md")
	require.NoError(t, err)
	var answers []string
	for _, question := range regexp.MustCompile("(?m)\\? \\| `joorsync (.+)` \\|$").FindAllStringSubmatch(string(page), -1) {
		program := s.Command()
		shell := exec.CommandContext(t.Context(), "sh", "-c", `"$0" `+question[1], program.Path)
		shell.Env, shell.Dir = program.Env, dir
		shell.Env = append(shell.Env, "TZ=UTC")
		result := testenv.Finish(t, shell)
		require.Zero(t, result.Code, result.Stderr)
		answers = append(answers, regexp.MustCompile(`\d{4}-\d\d-\d\d \S+ UTC`).ReplaceAllString(strings.Join(strings.Fields(result.Stdout), " "), "TIME"))
	}
	require.Equal(t, []string{
		"WHEN PRODUCT NAME PART CHANGE TIME 100042 Søren Linen Shirt prices wholesale_value 60.00 → 62.00 (Écru, EUR)",
		"Product 100042 of account default, version TIME CORE name Linen Shirt IMAGES - COLORS name: Écru skus: size: 3-4 barcode: 0071234567890 " +
			"PRICES color: Écru currency: EUR retail_value: 140.00 wholesale_value: 60.00 COLLECTIONS name: Fall 2027",
		"PRODUCT STYLE NAME VERSION 100042 - Søren Linen Shirt TIME",
		"PRODUCT STYLE NAME DELETED 100044 - Linen Dress TIME",
		"Wrote fall.xlsx (products: 1).",
	}, answers)

	sheets := sheettest.Read(t, filepath.Join(dir, "fall.xlsx"))
	require.Equal(t, []sheettest.Cell{{Type: sheettest.Number, Number: 62, Format: "0.00"}}, sheets["prices"].Column(t, "wholesale_value"))
	require.Equal(t, "0071234567890", sheets["colors"].Column(t, "skus.barcode")[0].Text)
	require.Equal(t, "Søren Linen Shirt", sheets["products"].Column(t, "name")[0].Text)
}

func TestListsCoverEveryAccountInEveryFormat(t *testing.T) {
	t.Parallel()
	s, dir := newShop(t), t.TempDir()
	export := filepath.Join(dir, "export.json")
	require.NoError(t, os.WriteFile(export, []byte(`[{"id": 100042, "version_at": "2026-03-02T09:00:00Z", "name": "Outlet shirt", "weight": 0.10}]`), 0o600))
	s.MustRun("account", "add", "outlet")
	s.serve.AwaitLog("outlet")
	s.MustRun("reconcile", "--account", "outlet", "--file", export)

	text := s.says(t, []string{"products"}, "ACCOUNT PRODUCT", "default 100042", `default 100043 - =1+1 \x1b[2JCoat`, "outlet 100042 - Outlet shirt")
	require.NotContains(t, text, "\x1b")
	s.says(t, []string{"changes", "--part", "product", "--since", "1h"}, "100042 Outlet shirt product created", "100044 Linen Dress product deleted")
	s.says(t, []string{"products", "show", "100044"}, "It was deleted at", "Linen Dress")
	s.says(t, []string{"products", "list", "--deleted", "--at", "1d"}, "No products.")
	require.Contains(t, s.Run("products", "--limit", "2").Stderr, "These are the first 2.")
	require.Empty(t, s.Run("products", "--limit", "3").Stderr)
	require.Contains(t, s.MustRun("products", "show", "100042", "--account", "outlet", "--json"), `"weight": 0.10`)

	var changes []struct{ Part, Source, Name string }
	require.NoError(t, json.Unmarshal([]byte(s.MustRun("changes", "--product", "100042", "--since", "1d", "--json")), &changes))
	require.Equal(t, "[{product export Outlet shirt} {core delivery Søren Linen Shirt} {prices delivery Søren Linen Shirt}]", fmt.Sprint(changes))

	lines, csv, workbook := filepath.Join(dir, "all.JSONL"), filepath.Join(dir, "changes.csv"), filepath.Join(dir, "changes.xlsx")
	s.MustRun("products", "--output", lines)
	written, err := os.ReadFile(lines)
	require.NoError(t, err)
	require.JSONEq(t, s.MustRun("products", "--json"), "["+strings.ReplaceAll(strings.TrimSpace(string(written)), "\n", ",")+"]")
	s.MustRun("changes", "--field", "retail", "--output", csv)
	require.Equal(t, []string{"retail_value", "Écru, EUR", "140.00", "145.00", "delivery", "dearer"}, sheettest.ReadCSV(t, csv)[1][6:12])
	s.MustRun("changes", "--output", workbook)
	require.Len(t, sheettest.Read(t, workbook)["changes"].Rows, 8)

	for message, args := range map[string][]string{
		"several accounts have a product": {"products", "show", "100042"},
		"no product with the ID":          {"changes", "--product", "10042"},
		"the history begins at":           {"products", "--at", "11d", "--output", lines},
		"must end in .xlsx":               {"products", "--output", filepath.Join(dir, "all.xls")},
		"no such file or directory":       {"products", "--output", filepath.Join(dir, "missing", "all.csv")},
		`"skus" is not one of`:            {"changes", "--part", "skus"},
		"--until is before --since":       {"changes", "--since", "1d", "--until", "2d"},
		`no account ""`:                   {"products", "--account="}, // as from a variable that is not set
		"--collection is empty":           {"products", "--collection="},
	} {
		result := s.Run(args...)
		require.NotZero(t, result.Code, args)
		require.Contains(t, result.Stderr, message)
	}
	kept, err := os.ReadFile(lines)
	require.NoError(t, err)
	require.Equal(t, written, kept)
}

func TestTheWorkerIndexesAndPrunesTheHistory(t *testing.T) {
	t.Parallel()
	s := newShop(t, "JOORSYNC_HISTORY_DAYS=5")
	testenv.Eventually(t, func() error {
		return s.DB.QueryRow(t.Context(), `SELECT FROM joor.search_progress WHERE through = (SELECT max(seq) FROM joor.changes)`).Scan()
	})
	s.says(t, []string{"products", "--search", "SOREN 1234567"}, "100042")

	run, err := s.Temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: workflows.TaskQueue}, "Prune")
	require.NoError(t, err)
	var pruned activities.Pruned
	require.NoError(t, run.Get(t.Context(), &pruned))
	require.Equal(t, 3, pruned.History)
	s.says(t, []string{"products", "--at", "4d"}, "100042 - Linen Shirt", "100043", "100044 - Linen Dress")
	require.Contains(t, s.Run("products", "--at", "6d").Stderr, "the history begins at")
	require.NotContains(t, s.MustRun("changes"), "created")
}

func TestTheManualsReadOnlyRoleCanReadTheHistory(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	page, err := os.ReadFile("../docs/deploy.md")
	require.NoError(t, err)
	grants := regexp.MustCompile("(?s)CREATE ROLE catalog_reader.*?```").FindString(string(page))
	tx, err := s.DB.Begin(t.Context()) // a role belongs to the whole server, so it is rolled back
	require.NoError(t, err)
	defer func() { _ = tx.Rollback(t.Context()) }()
	_, err = tx.Exec(t.Context(), strings.TrimSuffix(grants, "```")+`SET LOCAL ROLE catalog_reader`)
	require.NoError(t, err)

	rows, _ := tx.Query(t.Context(), `
		SELECT core ->> 'name' FROM joor.products_at(now() - interval '1 day') WHERE product_id = '100042'
		UNION ALL SELECT before ->> 'name' FROM joor.history WHERE part = 'product' AND after IS NULL`)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.Equal(t, []string{"Linen Shirt", "Linen Dress"}, names)
}
