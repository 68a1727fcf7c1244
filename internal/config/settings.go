package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
)

// Settings configures the whole process. Temporal's address and
// credentials are not here: the SDK's envconfig reads those.
type Settings struct {
	DatabaseURL        string        `env:"DATABASE_URL" help:"PostgreSQL URL of the mirror"`
	InboxDatabaseURL   string        `env:"INBOX_DATABASE_URL" help:"PostgreSQL URL of the inbox; unset, it is beside the mirror"`
	Listen             string        `env:"JOORSYNC_LISTEN" envDefault:":8080" help:"address of the public port: the webhook, /healthz and /readyz"`
	AdminListen        string        `env:"JOORSYNC_ADMIN_LISTEN" envDefault:"127.0.0.1:9090" help:"address of the admin port: /metrics and the read API"`
	AdminToken         string        `env:"JOORSYNC_ADMIN_TOKEN" help:"bearer token for the read API; needed off loopback"`
	PublicURL          string        `env:"JOORSYNC_PUBLIC_URL" help:"where JOOR reaches the ingress; a suspended subscription is resumed only once this answers"`
	NotifyURL          string        `env:"JOORSYNC_NOTIFY_URL" help:"where notices of problems go: Slack, Teams, e-mail or a webhook, as shoutrrr's URLs with spaces between them"`
	WatchDisk          string        `env:"JOORSYNC_WATCH_DISK" help:"a directory on the disk that holds the data; it is a problem when that disk is filling"`
	TemporalUIURL      string        `env:"JOORSYNC_TEMPORAL_UI_URL" envDefault:"http://127.0.0.1:8233" help:"base of the links into the Temporal UI that commands print; in standalone and Compose, the UI answers to this host and to loopback"`
	TimestampTolerance time.Duration `env:"JOORSYNC_TIMESTAMP_TOLERANCE" envDefault:"5m" help:"how far a signed timestamp may be from our clock"`
	CaptureDir         string        `env:"JOORSYNC_CAPTURE_DIR" help:"directory in which the ingress saves the next few rejected requests"`
	MonitorInterval    time.Duration `env:"JOORSYNC_MONITOR_INTERVAL" envDefault:"1m" help:"how often each subscription is checked"`
	ExportLag          time.Duration `env:"JOORSYNC_EXPORT_LAG" envDefault:"24h" help:"how far the export may be behind the webhooks"`
	HistoryDays        int           `env:"JOORSYNC_HISTORY_DAYS" envDefault:"400" help:"for how many days the history of changes is kept"`
	CreditBudget       int           `env:"JOORSYNC_CREDIT_BUDGET" envDefault:"150" help:"how many of an account's 300 API credits per 300 s joorsync may spend"`
	MasterKey          string        `env:"JOORSYNC_MASTER_KEY" help:"32 bytes in base64; encrypts stored secrets, and destinations need it; standalone makes its own if unset"`
	MasterKeyPrevious  string        `env:"JOORSYNC_MASTER_KEY_PREVIOUS" help:"the master key that is being rotated out"`
	LogLevel           slog.Level    `env:"JOORSYNC_LOG_LEVEL" envDefault:"info" help:"debug, info, warn or error"`

	// Env holds the keys of Catalog that the environment sets.
	Env Values `env:"-"`
}

// Load reads the settings from the process's environment.
func Load() (Settings, error) { return From(ReadEnvironment()) }

// From reads the settings from the given variables. Space around a value is
// dropped, such as the carriage return of a file saved on Windows.
func From(variables map[string]string) (Settings, error) {
	trimmed := map[string]string{}
	for name, value := range variables {
		trimmed[name] = strings.TrimSpace(value)
	}
	s, err := env.ParseAsWithOptions[Settings](env.Options{Environment: trimmed})
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		v := variableOf(bad.Name)
		if _, quoted := Unquote(trimmed[v.Name]); quoted {
			return s, fmt.Errorf("%s has quotes around its value: remove them where it is set", v.Name)
		}
		return s, fmt.Errorf("%s (%s; by default %s): %w", v.Name, v.Meaning, v.Default, bad.Err)
	} else if err != nil {
		return s, err
	}
	s.Env = Values{}
	for _, entry := range Catalog {
		if value := trimmed[string(entry.Key)]; value != "" {
			s.Env[entry.Key] = value
		}
	}
	s.InboxDatabaseURL = cmp.Or(s.InboxDatabaseURL, s.DatabaseURL)
	return s, s.check()
}

func (s Settings) check() error {
	switch {
	case s.TimestampTolerance <= 0:
		return errors.New("JOORSYNC_TIMESTAMP_TOLERANCE: must be more than zero, such as 5m")
	case s.MonitorInterval < time.Second:
		return errors.New("JOORSYNC_MONITOR_INTERVAL: must be 1s or more")
	case s.ExportLag < 0:
		return errors.New("JOORSYNC_EXPORT_LAG: cannot be negative; 0s means that the export is always current")
	case s.HistoryDays < 1 || s.HistoryDays > 36500:
		return errors.New("JOORSYNC_HISTORY_DAYS: must be from 1 to 36500")
	case s.CreditBudget < 20 || s.CreditBudget > 300:
		return errors.New("JOORSYNC_CREDIT_BUDGET: must be from 20 to 300, which is all that JOOR allows")
	}
	return nil
}

// String keeps secrets out of whatever prints the settings.
func (Settings) String() string { return "settings" }
