package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"joorsync/internal/browse"
	"joorsync/internal/catalog"
	"joorsync/internal/catalog/tree"
	"joorsync/internal/sheet"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/search"
)

type showProductCmd struct {
	ID      string     `arg:"" help:"JOOR's ID of the product."`
	At      periodFlag `placeholder:"TIME" help:"As it was then."`
	Account *string    `placeholder:"NAME" help:"The account, if several have this ID."`
	JSON    bool       `help:"Print JSON."`
}

func (showProductCmd) Help() string {
	return timeHelp + "A day means its end. A product that has left is shown as it last was."
}

func (c showProductCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) error {
	accounts, err := e.accountNames(ctx, c.Account)
	if err != nil {
		return err
	}
	found, err := browse.ProductInAny(ctx, mirror, accounts, c.ID, c.At.End)
	if err != nil {
		return err
	}
	if len(found) > 1 {
		accounts = nil
		for _, p := range found {
			accounts = append(accounts, p.Account)
		}
		return fmt.Errorf("several accounts have a product %q: give --account with one of %s", c.ID, strings.Join(accounts, ", "))
	}
	noteTime("As of", c.At.End)
	if c.JSON {
		return printJSON(found[0])
	}
	return printProduct(found[0])
}

func printProduct(p search.Product) error {
	printf("Product %s of account %s, version %s\n", printable(p.ProductID), p.Account, localTime(p.VersionAt))
	if !p.DeletedAt.IsZero() {
		printf("It was deleted at %s. This is what it last was.\n", localTime(p.DeletedAt))
	}
	for part, json := range p.Parts() {
		node, err := tree.Parse(json)
		if err != nil {
			return err
		}
		printf("\n%s\n", strings.ToUpper(catalog.Part(part).String()))
		printTable(outline(node, "  "))
	}
	return nil
}

// outline has a row for each field of an object, or for each entry of a list.
func outline(n tree.Node, indent string) (rows table) {
	if len(n.Children) == 0 {
		return table{{indent + "-"}}
	}
	for _, child := range n.Children {
		if n.Kind == tree.Object {
			rows.add(indent+child.Key, inline(child))
			continue
		}
		var cells []string
		var nested table
		for _, field := range child.Children {
			if field.Kind == tree.List && len(field.Children) > 0 && !field.Children[0].IsScalar() {
				nested = append(append(nested, []string{indent + "  " + field.Key + ":"}), outline(field, indent+"    ")...)
			} else {
				cells = append(cells, strings.TrimPrefix(field.Key+": ", ": ")+inline(field))
			}
		}
		cells = orElse(cells, cmp.Or(child.Text, "-"))
		cells[0] = indent + cells[0]
		rows = append(append(rows, cells), nested...)
	}
	return rows
}

// inline shows text as it is, and anything else as a sheet's cell does.
func inline(n tree.Node) string {
	if n.IsScalar() {
		return n.Text
	}
	return sheet.Inline(n)
}
