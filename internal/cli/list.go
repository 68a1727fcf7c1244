package cli

import (
	"bufio"
	"context"
	"errors"
	"iter"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"joorsync/internal/browse"
)

// listFlags are those that the lists of products and of changes share.
type listFlags struct {
	Account *string    `placeholder:"NAME" help:"Only this account."`
	Limit   *int       `placeholder:"N" help:"At most so many; 0 for all. A table has 100 unless told, and JSON or a file has all."`
	JSON    bool       `xor:"format" help:"Print JSON."`
	Output  outputFile `xor:"format" placeholder:"FILE" help:"Write a file: .xlsx, .csv or .jsonl."`
}

func (f listFlags) limit() (int, error) {
	const tableRows = 100
	switch {
	case f.Limit == nil && !f.JSON && f.Output == "":
		return tableRows, nil
	case valueOf(f.Limit) < 0:
		return 0, errors.New("--limit cannot be negative")
	}
	return valueOf(f.Limit), nil
}

// accountNames returns the one name, if that account exists, or all the accounts' if it is nil.
func (e *env) accountNames(ctx context.Context, only *string) (names []string, _ error) {
	if only != nil {
		_, err := e.account(ctx, *only)
		return []string{*only}, err
	}
	all, err := e.accounts(ctx)
	if err != nil {
		return nil, err
	}
	for _, account := range all.All() {
		names = append(names, account.Name)
	}
	return names, nil
}

// list is products or changes, with the ways to show them.
type list[T any] struct {
	noun   string
	items  iter.Seq2[T, error]
	length func(context.Context) (int, error) // 0 if it is not known
	table  func(iter.Seq2[T, error]) (table, error)
	sheet  sheetWriter[T]
}

// show prints or writes the list, as the flags say.
func (l list[T]) show(ctx context.Context, f listFlags) error {
	limit, err := f.limit()
	if err != nil {
		return err
	}
	all, cut := l.items, false
	l.items = func(yield func(T, error) bool) {
		n := 0
		for item, err := range all {
			if n++; err == nil && limit > 0 && n > limit {
				cut = true
				return
			} else if !yield(item, err) {
				return
			}
		}
	}
	switch {
	case f.Output != "":
		err = l.write(ctx, f.Output, limit)
	case f.JSON:
		err = printJSONList(l.items)
	default:
		err = l.printTable()
	}
	if cut && err == nil {
		notef("These are the first %d. --limit 0 gives the rest too.\n", limit)
	}
	return err
}

func (l list[T]) printTable() error {
	rows, err := l.table(l.items)
	switch {
	case err != nil:
		return err
	case len(rows) == 1:
		printf("No %s.\n", l.noun)
	default:
		printTable(rows)
	}
	return nil
}

// printJSONList prints a list one item at a time. After an error it is left open, so that no reader takes it for whole.
func printJSONList[T any](items iter.Seq2[T, error]) error {
	out := bufio.NewWriter(os.Stdout)
	encoder := jsontext.NewEncoder(out, jsontext.WithIndent("  "))
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	if err := encodeEach(encoder, items); err != nil {
		return err
	}
	return errors.Join(encoder.WriteToken(jsontext.EndArray), out.Flush())
}

// encodeEach writes the items as JSON. Outside a list, the encoder gives each a line.
func encodeEach[T any](encoder *jsontext.Encoder, items iter.Seq2[T, error]) error {
	for item, err := range items {
		if err == nil {
			err = json.MarshalEncode(encoder, item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// periodFlag is a time as people give it, in this machine's zone. It is zero if the flag is not given.
type periodFlag struct{ browse.Period }

func (f *periodFlag) UnmarshalText(text []byte) (err error) {
	f.Period, err = browse.ParseTime(string(text), time.Now())
	return err
}

const timeHelp = "A TIME is a date (2027-03-01), a day (yesterday, tuesday), an RFC 3339 time, or how long ago (30min, 12h, 7d, 2w). " +
	"Dates are read, and times are shown, in this machine's zone, which TZ changes. "

// localTime is a time for people, with its zone.
func localTime(at time.Time) string { return at.Local().Format("2006-01-02 15:04:05 MST") }

// noteTime says how a time was read, if one was given.
func noteTime(word string, at time.Time) {
	if !at.IsZero() {
		notef("%s %s %s.\n", word, at.Local().Weekday(), localTime(at))
	}
}
