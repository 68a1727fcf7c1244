package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/catalogtest"
	"joorsync/internal/reconcile"
)

func TestMain(m *testing.M) {
	catalogtest.Seed()
	m.Run()
}

// Runs begin at second 100, and the export may lag back to second 80.
var (
	fromAPI  = reconcile.Export{Source: "run", BeganAt: catalogtest.At(100), Lag: 20 * time.Second}
	fromFile = reconcile.Export{Source: "run", BeganAt: catalogtest.At(100), Lag: 20 * time.Second, File: true}
)

func row(t require.TestingT, version int, fields string) *reconcile.Row {
	event, err := catalog.ParseRow(fmt.Appendf(nil, `{"id":1,"version_at":%q,%s}`, catalogtest.At(version).Format(time.RFC3339), fields))
	require.NoError(t, err)
	return &reconcile.Row{Event: event}
}

// mirrored is one product, with what the store would keep beside it.
type mirrored struct {
	reconcile.Case
}

// webhook applies a creation that names the parts that it has.
func (m mirrored) webhook(t require.TestingT, version, arrival int, fields string) mirrored {
	event := row(t, version, fields).Event
	event.Kind = catalog.Created
	return m.apply(catalog.Change{Event: event, ArrivedAt: catalogtest.At(arrival), Source: "webhook"})
}

func (m mirrored) deleted(arrival int) mirrored {
	return m.apply(catalog.Change{Event: catalog.Event{Kind: catalog.Deleted}, ArrivedAt: catalogtest.At(arrival), Source: "delete"})
}

func (m mirrored) listed(listing reconcile.Listing) mirrored {
	m.Listing = listing
	return m
}

func (m mirrored) apply(c catalog.Change) mirrored {
	_, replaced := m.Product.Apply(c)
	for part := range replaced.All() {
		m.Ours[part] = c.Content[part].JSON
	}
	return m
}

// judge gives Judge no more of our content than it asks for. The export has the
// product's row, if any, and the others.
func (m mirrored) judge(x reconcile.Export, own *reconcile.Row, others ...*reconcile.Row) (reconcile.Verdict, reconcile.Plan) {
	var survey reconcile.Survey
	for _, r := range append(others, own) {
		if r != nil {
			survey.Add(r.Event)
		}
	}
	x.Fields, m.Row = &survey.Root, own
	for part := range (catalog.AllParts &^ x.Needs(&m.Case)).All() {
		m.Ours[part] = nil
	}
	var plan reconcile.Plan
	v := x.Judge(&m.Case)
	plan.Count(&m.Case, &v)
	return v, plan
}

// after stores a verdict.
func (m mirrored) after(v reconcile.Verdict) mirrored {
	m.Product, m.Known = v.Product, v.Open
	for part, content := range v.Content {
		if content != nil {
			m.Ours[part] = content
		}
	}
	for i := range m.Known {
		m.Known[i].SeenAt = catalogtest.At(100)
	}
	return m
}

// inWords summarises a verdict.
func inWords(v reconcile.Verdict, _ reconcile.Plan) string {
	var words []string
	if v.Created {
		words = append(words, "create")
	} else {
		for _, r := range v.Repairs {
			words = append(words, "repair:"+r.Part.Subject())
		}
	}
	if v.Outdated {
		words = append(words, "outdated")
	}
	for _, d := range v.Open {
		words = append(words, fmt.Sprintf("%s:%s", d.Kind, d.Part.Subject()))
	}
	return strings.Join(words, " ")
}
