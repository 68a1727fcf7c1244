package joorsim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
)

// repair is a row of joor.repairs: the mirror replaced Ours by Theirs.
type repair struct {
	ProductID    string
	Part         string
	Ours, Theirs []byte // JSON, or nil
	WorkflowID   string
	At           time.Time
}

// WrongRepairs lists the repairs that made an account's mirror worse, oldest
// first. Audit cannot see one that a later repair has undone. A repair is wrong if:
//
//   - it replaced the value that the catalog then held, and that value had been
//     delivered to the mirror or had never changed; or
//   - it dropped a field that the export then omitted.
//
// Only deliveries that went through Send count as delivered. The database must run on this machine's clock.
func (s *Sim) WrongRepairs(ctx context.Context, db Querier, account string) ([]Difference, error) {
	rows, _ := db.Query(ctx, `
		SELECT product_id, part, ours::text, theirs::text, workflow_id, repaired_at
		FROM joor.repairs WHERE account = $1 ORDER BY repaired_at, product_id, part`, account)
	repairs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[repair]) // reports the query's error too
	if err != nil {
		return nil, fmt.Errorf("read joor.repairs: %w", err)
	}
	return s.findWrongRepairs(repairs), nil
}

func (s *Sim) findWrongRepairs(repairs []repair) []Difference {
	acceptedAt := map[string]time.Time{} // the first success of each delivery
	for _, a := range slices.Backward(s.Attempts()) {
		if a.Accepted() {
			acceptedAt[a.ID] = a.At
		}
	}
	var wrong []Difference
	for _, r := range repairs {
		part := slices.Index(Parts[:], r.Part)
		if part < 0 { // "product": a whole product came or went
			continue
		}
		ours, theirs := repairedValue(part, r.Ours), repairedValue(part, r.Theirs)
		by := fmt.Sprintf("to a repair by %s at %s", r.WorkflowID, r.At.UTC().Format(time.RFC3339Nano))
		if path, ok := droppedField(s.styleAt(r.At).Omit, part, ours, theirs); ok {
			wrong = append(wrong, Difference{r.ProductID, fmt.Sprintf("lost the unexported %s %s", path, by)})
		} else if hash(ours) != hash(theirs) && s.knownToBeRight(r, part, ours, acceptedAt) {
			wrong = append(wrong, Difference{r.ProductID, fmt.Sprintf("lost the right %s %s", r.Part, by)})
		}
	}
	return wrong
}

// repairedValue makes one side of a repair comparable with the catalog: it has
// no Extra fields, and null is an empty part.
func repairedValue(part int, value jsontext.Value) jsontext.Value {
	if len(value) == 0 || value.Kind() == 'n' {
		if part == 0 {
			return jsontext.Value("{}")
		}
		return jsontext.Value("[]")
	}
	var c content
	c.parts[part] = value
	return c.withoutExtras().parts[part]
}

// droppedField finds an omitted field that ours has and theirs lacks. Emptying
// a list does not count as dropping the fields of its entries.
func droppedField(omit []string, part int, ours, theirs jsontext.Value) (path string, ok bool) {
	for _, path := range omit {
		pathPart, inner := pathInPart(path)
		switch {
		case pathPart != part:
		case inner == "":
			if hash(ours) != emptyList && hash(theirs) == emptyList {
				return path, true
			}
		default:
			had, lackedBefore := countField(ours, inner)
			has, lacks := countField(theirs, inner)
			// Entries that never had the field have not lost it.
			if had > 0 && lacks > 0 && (lackedBefore == 0 || has < had) {
				return path, true
			}
		}
	}
	return "", false
}

// knownToBeRight reports whether the catalog held ours at the time of a repair,
// and had held it without a break since the start or since an accepted delivery
// that named the part. A value that a lost delivery made right again by chance
// does not count, because the mirror could not know.
func (c *Catalog) knownToBeRight(r repair, part int, ours jsontext.Value, acceptedAt map[string]time.Time) bool {
	want := hash(ours)
	index, changes := c.changesUntil(r.ProductID, r.At)
	for _, change := range slices.Backward(changes) {
		if change.state.deleted || c.render(index, change.state).fingerprint().Parts[part] != want {
			return false
		}
		isStart := change.deliveryID == ""
		at, accepted := acceptedAt[change.deliveryID]
		if isStart || accepted && at.Before(r.At) && slices.Contains(change.named, partSections[part]) {
			return true
		}
	}
	return false
}
