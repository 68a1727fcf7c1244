package standalone

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"

	"joorsync/internal/cli/shell"
	"joorsync/internal/config"
	"joorsync/internal/standalone/ports"
)

const (
	listenVariable      = "JOORSYNC_LISTEN"
	adminListenVariable = "JOORSYNC_ADMIN_LISTEN"
	uiVariable          = "JOORSYNC_TEMPORAL_UI_URL"
)

// readEnvironment copies the process's variables. The demo gets neither the user's
// JOOR settings nor the notice URL, so it cannot reach JOOR or report its staged
// faults. Its webhook secret is public, so by default it listens on loopback.
func readEnvironment(demo bool) config.Environment {
	env := config.ReadEnvironment()
	if demo {
		for _, entry := range config.Catalog {
			delete(env, string(entry.Key))
		}
		delete(env, "JOORSYNC_NOTIFY_URL")
		env[keyVariable], env[previousKeyVariable] = "", env[keyVariable] // it stores nothing under the user's key
		env[listenVariable] = cmp.Or(env[listenVariable], ports.Loopback(8080))
	}
	return env
}

// checkPorts checks joorsync's ports before the slow part of the start. It
// replaces a port of 0 in env with a free one, so that the port can be printed.
func checkPorts(env config.Environment, settings config.Settings) error {
	for _, listen := range []struct{ name, address string }{{listenVariable, settings.Listen}, {adminListenVariable, settings.AdminListen}} {
		address, err := net.ResolveTCPAddr("tcp", listen.address)
		if err != nil {
			return fmt.Errorf("%s: %w; give host:port, such as 127.0.0.1:8080", listen.name, err)
		}
		host, _, _ := net.SplitHostPort(listen.address)
		port, err := ports.CheckOrPick(host, address.Port, listen.name)
		if err != nil {
			return err
		}
		env[listen.name] = net.JoinHostPort(host, strconv.Itoa(port))
	}
	return nil
}

// localURL returns the URL at which this machine reaches a listen address.
func localURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = loopback
	}
	return "http://" + net.JoinHostPort(host, port)
}

// connectionVariables returns what a command needs: the addresses of this process and its back ends, and standalone's own master key.
func (s *service) connectionVariables() config.Environment {
	to := s.backends.addresses()
	vars := config.Environment{
		"DATABASE_URL":       to.DatabaseURL,
		"INBOX_DATABASE_URL": to.InboxDatabaseURL,
		"TEMPORAL_ADDRESS":   to.TemporalAddress,
		"TEMPORAL_NAMESPACE": to.TemporalNamespace,
	}
	for name, ours := range vars {
		if s.env[name] != "" && s.env[name] != ours {
			s.log.Warn(name + " is ignored, since joorsync-standalone runs its own back ends: to use yours, run joorsync serve")
		}
	}
	vars[uiVariable] = cmp.Or(s.env[uiVariable], to.TemporalUIURL) // The user's URL may be that of a proxy.
	vars[listenVariable], vars[adminListenVariable] = s.env[listenVariable], s.env[adminListenVariable]
	maps.Copy(vars, s.keys)
	return vars
}

// writeEnvFile writes variables to a private file for a shell to source.
func writeEnvFile(path string, env config.Environment) error {
	script := "# Written by joorsync-standalone at each start, for joorsync's commands and psql.\n"
	for _, name := range slices.Sorted(maps.Keys(env)) {
		script += "export " + name + "=" + shell.Quote(env[name]) + "\n"
	}
	return os.WriteFile(path, []byte(script), 0o600)
}
