package reconcile

import (
	"fmt"
	"time"

	"joorsync/internal/catalog"
)

// overruledMemory is how long a webhook's value that the export replaced still counts as a
// difference. Without it, a wrong export could replace a few products a day and stay trusted.
const overruledMemory = 30 * 24 * time.Hour

// Agreement counts the products whose right value we know without the export,
// and those of them in which the export differs.
type Agreement struct {
	Compared int `json:"compared"`
	Differ   int `json:"differ"`
}

// Trust is an Agreement for each part, by its name.
type Trust map[string]Agreement

func (t *Trust) add(part string, more Agreement) {
	if *t == nil {
		*t = Trust{}
	}
	(*t)[part] = Agreement{(*t)[part].Compared + more.Compared, (*t)[part].Differ + more.Differ}
}

// Untrusted returns the parts in which the export contradicts the webhooks too often.
// An earlier run's untrusted part stays so until enough products have been compared.
func (t Trust) Untrusted(earlier catalog.Parts) catalog.Parts {
	return catalog.PartsWhere(func(part catalog.Part) bool {
		a := t[part.String()]
		return isLargeShare(a.Differ, a.Compared) || (earlier.Has(part) && a.Compared <= smallCount)
	})
}

// Explain says why a part is not trusted.
func (t Trust) Explain(part catalog.Part) string {
	why := "an earlier run found it to differ from the webhooks"
	if a := t[part.String()]; isLargeShare(a.Differ, a.Compared) {
		why = fmt.Sprintf("it differs from the webhooks in %d of %d products", a.Differ, a.Compared)
	}
	return fmt.Sprintf("The export is not trusted for %s, because %s. It replaces nothing that a webhook set there.", part, why)
}

// countAgreement counts a part for or against the export, if we know what the row should say.
func (j *judge) countAgreement(c *comparison) {
	switch {
	case !c.shown || !j.Row.Named.Has(c.part): // one side lacks the part
	case !c.changes && j.BeganAt.Sub(c.stored.OverruledAt) < overruledMemory: // equal only because the export replaced ours
		j.trust.add(c.part.String(), Agreement{Compared: 1, Differ: 1})
	case !c.changes && (c.stored.Accepted || (c.byWebhook && j.webhooksAreCurrent())): // agrees with a person or a webhook
		j.trust.add(c.part.String(), Agreement{Compared: 1})
	case c.byWebhook && j.webhooksAreCurrent(): // contradicts a webhook
		j.trust.add(c.part.String(), Agreement{Compared: 1, Differ: 1})
	}
}

// webhooksAreCurrent reports whether a webhook has carried the row's version or
// a later one. If none has, one was lost, which explains any difference.
func (j *judge) webhooksAreCurrent() bool {
	before := &j.Case.Product
	return !before.VersionFromExport && !j.Row.Version.After(before.Version)
}
