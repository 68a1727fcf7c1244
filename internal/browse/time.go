package browse

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Period is a time as a person gave it: one instant, or a whole day.
// "Since" a day means its Start, and "at" or "until" a day its End.
type Period struct{ Start, End time.Time }

var (
	ago   = regexp.MustCompile(`^(\d{1,5}) ?(s|min|h|d|w)$`)
	units = map[string]time.Duration{"s": time.Second, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
)

// ParseTime reads a time. Whatever names no zone is read in the zone of now.
//
// It refuses what can be read in two ways: 1m (a minute, or a month) and 01/02/2027.
func ParseTime(text string, now time.Time) (Period, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if parts := ago.FindStringSubmatch(word); parts != nil {
		n, _ := strconv.ParseInt(parts[1], 10, 64) // it is five digits at most
		return instant(time.Unix(now.Unix()-n*int64(units[parts[2]].Seconds()), int64(now.Nanosecond())).In(now.Location())), nil
	}
	for back := range 8 {
		date := time.Date(now.Year(), now.Month(), now.Day()-back, 12, 0, 0, 0, time.UTC)
		weekday := strings.ToLower(date.Weekday().String())
		if (back == 0 && word == "today") || (back == 1 && word == "yesterday") || (back > 0 && strings.TrimPrefix(word, "last ") == weekday) {
			return day(date, now.Location()), nil
		}
	}
	if date, err := time.Parse(time.DateOnly, word); err == nil && date.Year() > 1 {
		return day(date, now.Location()), nil
	}
	stamp := strings.Replace(strings.ToUpper(word), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, stamp, now.Location()); err == nil && at.Year() > 1 { // the year 1 is Go's "no time"
			return instant(at), nil
		}
	}
	return Period{}, fmt.Errorf("%.40q is not a time: give a date (2027-03-01), a day (yesterday, tuesday), "+
		"an RFC 3339 time (2027-03-01T14:30:00Z), or how long ago (30min, 12h, 7d, 2w)", text)
}

func instant(at time.Time) Period { return Period{at, at} }

// day ends a microsecond before the next begins, which is the smallest step of PostgreSQL's times.
func day(date time.Time, zone *time.Location) Period {
	return Period{startOf(date, zone), startOf(date.AddDate(0, 0, 1), zone).Add(-time.Microsecond)}
}

func startOf(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if start.Day() != date.Day() { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	return start
}
