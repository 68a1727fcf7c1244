package admin

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"joorsync/internal/browse"
	"joorsync/internal/store/feed"
)

var errBadNext = badRequest("after: give the next of an earlier page")

func parseQuery(raw string, known []string) (url.Values, error) {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, badRequest("the query string: %v", err)
	}
	for name, values := range query {
		switch {
		case !slices.Contains(known, name):
			return nil, badRequest("unknown parameter %.40q: this path takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		case len(values) > 1:
			return nil, badRequest("%s: give it once", name)
		}
	}
	return query, nil
}

// number reads an optional whole number.
func (r request) number(name string, unset, least, most int) (int, error) {
	if !r.query.Has(name) {
		return unset, nil
	}
	n, err := strconv.Atoi(r.query.Get(name))
	if err != nil || n < least || n > most {
		return 0, badRequest("%s: must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

func (r request) limit() (int, error) { return r.number("limit", defaultLimit, 1, maxLimit) }

// time reads an optional time. The server's own zone plays no part.
func (r request) time(name string) (browse.Period, error) {
	if !r.query.Has(name) {
		return browse.Period{}, nil
	}
	period, err := browse.ParseTime(r.query.Get(name), time.Now().UTC())
	if err != nil {
		return period, badRequest("%s: %v; write + as %%2B", name, err)
	}
	return period, nil
}

// isText reports whether PostgreSQL can take a value as text.
func isText(value string) bool { return utf8.ValidString(value) && !strings.ContainsRune(value, 0) }

func checkProductID(name, id string) error {
	if !isText(id) {
		return badRequest("%s: a product ID is UTF-8 text without NUL", name)
	}
	return nil
}

// formatCursor writes the seq and, if known, the row's time in microseconds.
func formatCursor(c feed.Cursor) string {
	text := strconv.FormatInt(c.Seq, 10)
	if !c.ChangedAt.IsZero() {
		text += "-" + strconv.FormatInt(c.ChangedAt.UnixMicro(), 36)
	}
	return text
}

// parseCursor undoes formatCursor.
func parseCursor(text string) (feed.Cursor, error) {
	bad := badRequest("after: give the cursor from an earlier reply of /products or /changes, or a seq such as 0")
	seqText, timeText, stamped := strings.Cut(text, "-")
	seq, err := strconv.ParseUint(seqText, 10, 63)
	if err != nil {
		return feed.Cursor{}, bad
	}
	cursor := feed.Cursor{Seq: int64(seq)}
	if stamped {
		micros, err := strconv.ParseUint(timeText, 36, 56) // within the range of a timestamptz
		if err != nil {
			return feed.Cursor{}, bad
		}
		cursor.ChangedAt = time.UnixMicro(int64(micros))
	}
	return cursor, nil
}
