package browse_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"joorsync/internal/browse"
)

func TestATimeIsAnInstantOrAWholeDayInTheZoneOfNow(t *testing.T) {
	santiago, err := time.LoadLocation("America/Santiago") // its clocks went from midnight to 01:00 on 8 September 2024
	require.NoError(t, err)
	tuesday := time.Date(2024, 9, 10, 22, 30, 0, 0, santiago) // Wednesday in UTC
	for text, want := range map[string][]string{
		"7d":                            {"2024-09-04T01:30:00Z"},
		" 90 MIN ":                      {"2024-09-11T00:00:00Z"},
		"99999w":                        {"0108-03-07T01:30:00Z"},
		"2024-09-01T14:30:00.5+02:00":   {"2024-09-01T12:30:00.5Z"},
		"2024-09-01 14:30:00.123456+00": {"2024-09-01T14:30:00.123456Z"}, // as psql prints it
		"2024-09-01 14:30":              {"2024-09-01T18:30:00Z"},
		"2024-09-01":                    {"2024-09-01T04:00:00Z", "2024-09-02T03:59:59.999999Z"},
		"2024-09-07":                    {"2024-09-07T04:00:00Z", "2024-09-08T03:59:59.999999Z"},
		"sunday":                        {"2024-09-08T04:00:00Z", "2024-09-09T02:59:59.999999Z"},
		"yesterday":                     {"2024-09-09T03:00:00Z", "2024-09-10T02:59:59.999999Z"},
		"today":                         {"2024-09-10T03:00:00Z", "2024-09-11T02:59:59.999999Z"},
		"Last Tuesday":                  {"2024-09-03T04:00:00Z", "2024-09-04T03:59:59.999999Z"},
	} {
		period, err := browse.ParseTime(text, tuesday)
		require.NoError(t, err, text)
		require.Equal(t, want[0], period.Start.UTC().Format(time.RFC3339Nano), text)
		require.Equal(t, want[len(want)-1], period.End.UTC().Format(time.RFC3339Nano), text)
	}
}

func TestATimeThatCanBeMisreadIsRefused(t *testing.T) {
	for _, text := range []string{"", "1m", "7", "-7d", "01/02/2027", "2027-02-30", "0001-01-01", "2027-03-01T14:30:00 01:00"} {
		_, err := browse.ParseTime(text, time.Now())
		require.ErrorContains(t, err, "is not a time", text)
	}
}
