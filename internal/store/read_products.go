package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
)

// LiveProduct is a row of joor.products. Its parts are never decoded, so no
// digit of a number is lost.
type LiveProduct struct {
	Account     string         `json:"account"`
	ProductID   string         `json:"product_id"`
	VersionAt   time.Time      `json:"version_at"`
	Core        jsontext.Value `json:"core"`
	Images      jsontext.Value `json:"images"`
	Colors      jsontext.Value `json:"colors"`
	Prices      jsontext.Value `json:"prices"`
	Collections jsontext.Value `json:"collections"`
}

func scanLiveProduct(row pgx.CollectableRow) (p LiveProduct, err error) {
	err = row.Scan(&p.Account, &p.ProductID, &p.VersionAt,
		(*[]byte)(&p.Core), (*[]byte)(&p.Images), (*[]byte)(&p.Colors), (*[]byte)(&p.Prices), (*[]byte)(&p.Collections))
	p.VersionAt = p.VersionAt.UTC()
	return p, err
}

// LiveProduct returns a product, or ErrNotFound if it is unknown or deleted.
func (s *Store) LiveProduct(ctx context.Context, account, productID string) (LiveProduct, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT account, product_id, version_at, core::text, images::text, colors::text, prices::text, collections::text
		FROM joor.products WHERE account = $1 AND product_id = $2`, account, productID)
	product, err := pgx.CollectOneRow(rows, scanLiveProduct)
	if errors.Is(err, pgx.ErrNoRows) {
		return product, ErrNotFound
	} else if err != nil {
		return product, fmt.Errorf("read product %q: %w", productID, err)
	}
	return product, nil
}

// LiveProducts returns the products whose IDs follow after, in byte order, and
// whether there are more. The page ends at maxRows, or with the product that
// takes its JSON to maxBytes.
func (s *Store) LiveProducts(ctx context.Context, account, after string, maxRows, maxBytes int) (page []LiveProduct, more bool, err error) {
	// One index probe for each row, so that PostgreSQL unpacks no product beyond the page.
	rows, _ := s.pool.Query(ctx, `
		WITH RECURSIVE page (n, bytes, product_id, version_at, core, images, colors, prices, collections) AS (
			SELECT 0, 0::bigint, $2::text COLLATE "C", NULL::timestamptz, '', '', '', '', ''
			UNION ALL
			SELECT n + 1,
			       bytes + octet_length(p.core) + octet_length(p.images) + octet_length(p.colors)
			             + octet_length(p.prices) + octet_length(p.collections),
			       p.*
			FROM page, LATERAL (
				SELECT product_id, version_at, core::text, images::text, colors::text, prices::text, collections::text
				FROM joor.products WHERE account = $1 AND product_id > page.product_id ORDER BY product_id LIMIT 1) AS p
			WHERE n < $3 AND bytes < $4)
		SELECT $1::text, product_id, version_at, core, images, colors, prices, collections FROM page WHERE n > 0 ORDER BY n`,
		account, after, maxRows, maxBytes)
	if page, err = pgx.CollectRows(rows, scanLiveProduct); err == nil && len(page) > 0 {
		err = s.pool.QueryRow(ctx, `
			SELECT (SELECT product_id FROM joor.products WHERE account = $1 AND product_id > $2 ORDER BY product_id LIMIT 1) IS NOT NULL`,
			account, page[len(page)-1].ProductID).Scan(&more)
	}
	if err != nil {
		return nil, false, fmt.Errorf("list the products: %w", err)
	}
	return page, more, nil
}
