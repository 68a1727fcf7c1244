package standalone

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/standalone/ports"
)

const (
	listenVariable      = "JOORSYNC_LISTEN"
	adminListenVariable = "JOORSYNC_ADMIN_LISTEN"
	uiVariable          = "JOORSYNC_TEMPORAL_UI_URL"
)

// environment is the variables that joorsync runs with.
type environment map[string]string

// readEnvironment copies the process's variables. The demo gets none of the
// user's JOOR settings, so it cannot reach JOOR, and tells nobody of its staged
// faults. Since its secret is public, it listens on loopback unless told otherwise.
func readEnvironment(demo bool) environment {
	e := environment(config.ReadEnvironment())
	if demo {
		for _, entry := range config.Catalog {
			delete(e, string(entry.Key))
		}
		delete(e, "JOORSYNC_NOTIFY_URL")
		e[listenVariable] = cmp.Or(e[listenVariable], ports.Loopback(8080))
	}
	return e
}

// claimPorts checks joorsync's ports before the slower part of the start, and
// puts a free one in place of 0, so that it can be printed.
func (e environment) claimPorts(settings config.Settings) error {
	for _, listen := range [][2]string{{listenVariable, settings.Listen}, {adminListenVariable, settings.AdminListen}} {
		name := listen[0]
		address, err := net.ResolveTCPAddr("tcp", listen[1])
		if err != nil {
			return fmt.Errorf("%s: %w; give host:port, such as 127.0.0.1:8080", name, err)
		}
		host, _, _ := net.SplitHostPort(listen[1])
		port, err := ports.Claim(host, address.Port, name)
		if err != nil {
			return err
		}
		e[name] = net.JoinHostPort(host, strconv.Itoa(port))
	}
	return nil
}

// url returns how this machine reaches the port in a variable.
func (e environment) url(variable string) string {
	host, port, _ := net.SplitHostPort(e[variable])
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = loopback
	}
	return "http://" + net.JoinHostPort(host, port)
}

// wiring returns the variables that lead to this process and its back ends.
func (e environment) wiring(to addresses, log *slog.Logger) environment {
	wiring := environment{
		"DATABASE_URL":       to.DatabaseURL,
		"INBOX_DATABASE_URL": to.InboxDatabaseURL,
		"TEMPORAL_ADDRESS":   to.TemporalAddress,
		"TEMPORAL_NAMESPACE": to.TemporalNamespace,
	}
	for name, ours := range wiring {
		if e[name] != "" && e[name] != ours {
			log.Warn(name + " is ignored, since joorsync-standalone runs its own back ends: to use yours, run joorsync serve")
		}
	}
	wiring[uiVariable] = cmp.Or(e[uiVariable], to.TemporalUIURL) // the user's may lead through a proxy
	wiring[listenVariable], wiring[adminListenVariable] = e[listenVariable], e[adminListenVariable]
	return wiring
}

// save writes the variables as a private file for a shell to source.
func (e environment) save(path string) error {
	script := "# Written by joorsync-standalone at each start, for joorsync's commands and psql.\n"
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		lines = append(lines, "export "+name+"="+shell.Quote(e[name])+"\n")
	}
	return os.WriteFile(path, []byte(script+strings.Join(lines, "")), 0o600)
}
