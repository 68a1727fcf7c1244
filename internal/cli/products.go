package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"joorsync/internal/browse"
	"joorsync/internal/catalog/label"
	"joorsync/internal/catalog/match"
	"joorsync/internal/sheet"
	"joorsync/internal/store/mirror"
	"joorsync/internal/store/search"
)

type productsCmd struct {
	List listProductsCmd `cmd:"" default:"withargs" help:"List the products, or those that match."`
	Show showProductCmd  `cmd:"" help:"Show all of one product."`
}

type listProductsCmd struct {
	Search     string     `placeholder:"WORDS" help:"Those that have each word somewhere, whatever the case or accents."`
	Collection *string    `placeholder:"NAME" help:"Those in the collection of this name or ID. If there is none, in those whose names begin with it."`
	Deleted    bool       `help:"Those that have left, as they last were."`
	At         periodFlag `placeholder:"TIME" help:"As the catalog was then."`
	listFlags
}

func (listProductsCmd) Help() string { return timeHelp + "A day means its end." }

func (c listProductsCmd) Run(ctx context.Context, e *env, mirror *mirror.Store) (err error) {
	filter := search.Filter{At: c.At.End}
	if c.Deleted {
		filter.State = search.Deleted
	}
	if filter.Query, err = match.Parse(c.Search, valueOf(c.Collection)); err != nil {
		return err
	}
	if c.Collection != nil && filter.Query.Collection == "" { // or a script with an unset variable would get the whole catalog
		return errors.New("--collection is empty")
	}
	if filter.Accounts, err = e.accountNames(ctx, c.Account); err != nil {
		return err
	}
	return browse.Read(ctx, mirror, func(catalog browse.Catalog) error {
		found, err := catalog.Products(ctx, filter)
		if err != nil {
			return err
		}
		noteTime("As of", c.At.End)
		collections := map[string]bool{}
		products := asRows(found.All(ctx), func(p search.Product) []search.Product {
			for _, name := range found.GuessedCollections(p) {
				collections[name] = true
			}
			return []search.Product{p}
		})
		err = list[search.Product]{
			noun: "products", items: products, length: found.Length, sheet: writeProductSheets,
			table: func(products iter.Seq2[search.Product, error]) (table, error) { return productTable(products, filter) },
		}.show(ctx, c.listFlags)
		if err == nil && found.Query.Beginning {
			names := orElse(slices.Sorted(maps.Keys(collections)), "none had a match")
			notef("No collection is named %q, so this went by names that begin with it: %s.\n", *c.Collection, strings.Join(names, ", "))
		}
		return err
	})
}

func productTable(products iter.Seq2[search.Product, error], f search.Filter) (table, error) {
	rows := table{{"ACCOUNT", "PRODUCT", "STYLE", "NAME", "VERSION"}}
	if f.State == search.Deleted {
		rows[0][4] = "DELETED"
	}
	for p, err := range products {
		if err != nil {
			return nil, err
		}
		label := label.Of(p.Core)
		rows.add(p.Account, p.ProductID, cmp.Or(label.Style, "-"), cmp.Or(label.Name, "-"), localTime(cmp.Or(p.DeletedAt, p.VersionAt)))
	}
	return rows.withAccountsIf(len(f.Accounts) > 1), nil
}

func writeProductSheets(ctx context.Context, w io.Writer, o sheet.Options, products iter.Seq2[search.Product, error]) ([]string, error) {
	return sheet.WriteProducts(ctx, w, o, asRows(products, func(p search.Product) []sheet.Product {
		return []sheet.Product{{
			Account: p.Account, ProductID: p.ProductID, Name: label.Of(p.Core).Name, VersionAt: p.VersionAt, DeletedAt: p.DeletedAt, Parts: p.Parts(),
		}}
	}))
}
