// Follow keeps a directory of JSON files, one for each product, in step with
// joorsync. It takes a snapshot and then follows the feed, as a consumer that
// fills a shop or a PIM would.
//
//	go run ./examples/follow -dir catalog
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"time"
)

var (
	errNoProduct  = errors.New("no such product")
	errLostCursor = errors.New("the cursor has lost its place")
)

type follower struct{ api, account, token, dir string }

func main() {
	f := follower{token: os.Getenv("JOORSYNC_ADMIN_TOKEN")}
	flag.StringVar(&f.api, "api", "http://127.0.0.1:9090", "joorsync's admin port")
	flag.StringVar(&f.account, "account", "default", "the account to follow")
	flag.StringVar(&f.dir, "dir", "catalog", "where to keep the copy")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for ctx.Err() == nil {
		if err := f.step(ctx); err != nil && ctx.Err() == nil {
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
}

// step moves the copy forward. It saves the cursor last, so that after a crash
// some changes are repeated and none is skipped.
func (f follower) step(ctx context.Context) error {
	cursorFile := filepath.Join(f.dir, "joorsync.cursor")
	saved, err := os.ReadFile(cursorFile)
	var cursor string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		cursor, err = f.snapshot(ctx)
	case err == nil:
		cursor, err = f.follow(ctx, string(saved))
	}
	if errors.Is(err, errLostCursor) {
		return os.Remove(cursorFile) // the next step takes a snapshot
	} else if err != nil {
		return err
	}
	return writeFile(cursorFile, []byte(cursor))
}

// snapshot copies every product, and returns the cursor of the first page:
// whatever changes while the pages are read comes after it.
func (f follower) snapshot(ctx context.Context) (cursor string, err error) {
	seen := map[string]bool{}
	for after := new(""); after != nil; {
		var page struct {
			Products []json.RawMessage // raw, since a float64 would round prices and IDs
			Next     *string
			Cursor   string
		}
		if err := f.get(ctx, "/products", url.Values{"after": {*after}}, &page); err != nil {
			return "", err
		}
		for _, product := range page.Products {
			var key struct {
				ID string `json:"product_id"`
			}
			if err := json.Unmarshal(product, &key); err != nil {
				return "", err
			}
			if err := writeFile(f.file(key.ID), product); err != nil {
				return "", err
			}
			seen[f.file(key.ID)] = true
		}
		cursor = cmp.Or(cursor, page.Cursor)
		after = page.Next
	}
	log.Printf("snapshot of %d products", len(seen))

	// Any other file is from an earlier copy, and its product has been deleted since.
	names, err := fs.Glob(os.DirFS(f.dir), "*.product.json")
	for _, name := range names {
		if file := filepath.Join(f.dir, name); !seen[file] {
			err = errors.Join(err, os.Remove(file))
		}
	}
	return cursor, err
}

// follow waits for a page of changes, and fetches each product as it is now.
func (f follower) follow(ctx context.Context, cursor string) (next string, err error) {
	var page struct {
		Changes []struct {
			ProductID string `json:"product_id"`
		}
		Cursor string
	}
	if err := f.get(ctx, "/changes", url.Values{"after": {cursor}, "wait": {"30"}}, &page); err != nil {
		return "", err
	}
	for _, change := range page.Changes {
		var product json.RawMessage
		switch err = f.get(ctx, "/products/"+url.PathEscape(change.ProductID), url.Values{}, &product); {
		case errors.Is(err, errNoProduct):
			err = os.RemoveAll(f.file(change.ProductID)) // no error if it is gone already
		case err == nil:
			err = writeFile(f.file(change.ProductID), product)
		}
		if err != nil {
			return "", err
		}
		log.Printf("product %q changed", change.ProductID)
	}
	return page.Cursor, nil
}

func (f follower) get(ctx context.Context, path string, query url.Values, into any) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	query.Set("account", f.account)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.api+path+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+f.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return json.NewDecoder(response.Body).Decode(into)
	}
	var problem struct{ Error, Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&problem) // a proxy's error page is not JSON
	switch {
	case problem.Error == "product_not_found":
		return errNoProduct
	case response.StatusCode == http.StatusGone:
		return errLostCursor
	}
	return fmt.Errorf("GET %s: %s: %s", path, response.Status, problem.Message)
}

func (f follower) file(productID string) string {
	return filepath.Join(f.dir, url.PathEscape(productID)+".product.json")
}

// writeFile replaces a file in one step, so that nobody reads half of it.
func writeFile(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(name+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}
