package sheet

import (
	"cmp"
	"fmt"
	"strconv"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/tree"
)

// A field's name can hold a SKU, so there may be no end to them. The values of any beyond this many are text.
const maxChangedFields = 50_000

// changeTables returns the one table of changes, whose columns are always the same.
func changeTables(o Options, changes *spool[Change]) []*table {
	t := &table{name: "changes"}
	add := func(name string) *column { return t.addOwn(name, amongFields) }
	var (
		changedAt                       = add(timeHeader("changed_at", o.Zone))
		account, productID, productName = add("account"), add("product_id"), add("product_name")
		part, kind, field, where        = add("part"), add("kind"), add("field"), add("where")
		before, after                   = add("before"), add("after")
		source, sourceID, seq           = add("source"), add("source_id"), add("seq")
	)
	fields := changedFields{tallies: map[changedField]*tally{}}
	t.rows = func(emit emitRow) error {
		var cells row
		return changes.each(func(c Change) error {
			valueBefore, errBefore := changedValue(before, c.Before, fields.tally(c))
			valueAfter, errAfter := changedValue(after, c.After, fields.tally(c))
			if err := cmp.Or(errBefore, errAfter); err != nil {
				return fmt.Errorf("change %d of product %s in account %s: %w", c.Seq, c.ProductID, c.Account, err)
			}
			cells = append(cells[:0],
				changedAt.time(c.ChangedAt), account.text(c.Account), productID.text(c.ProductID), productName.text(c.Name),
				part.text(c.Part), kind.text(c.Kind), field.text(c.Field), where.text(c.Where),
				valueBefore, valueAfter, source.text(c.Source), sourceID.text(c.SourceID),
				seq.scalar(tree.Node{Kind: tree.Number, Text: strconv.FormatInt(c.Seq, 10)}))
			return emit(cells)
		})
	}
	return []*table{t}
}

// changedValue makes the cell for a value before or after a change. Only a missing value is
// blank, so that a change from null to "" can be seen.
func changedValue(c *column, json []byte, fieldTally *tally) (cell, error) {
	node, err := tree.Parse(json)
	switch {
	case err != nil || len(json) == 0:
		return c.text(""), err
	case !node.IsScalar() || node.Kind == tree.Null || node.Text == "":
		return c.text(Inline(node)), nil
	}
	value := c.scalar(node)
	value.tally = fieldTally
	return value, nil
}

type changedField struct{ part, field string }

// changedFields has a tally for each field, since prices and sizes share the columns before and after.
type changedFields struct {
	tallies map[changedField]*tally
	prices  priceEvidence
}

func (f *changedFields) tally(c Change) *tally {
	key := changedField{c.Part, c.Field}
	if f.tallies[key] == nil && len(f.tallies) < maxChangedFields {
		f.tallies[key] = &tally{}
		if c.Part == catalog.Prices.String() {
			f.tallies[key].prices = &f.prices
		}
	}
	return f.tallies[key]
}
