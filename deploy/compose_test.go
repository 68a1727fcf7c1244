// Package deploy_test holds the deployment files to the settings that joorsync reads.
package deploy_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"joorsync/internal/config"
)

// Variables that joorsync's libraries read: Temporal's envconfig, and pgx.
var temporalVariables, pgxVariables = []string{"TEMPORAL_ADDRESS", "TEMPORAL_NAMESPACE", "TEMPORAL_API_KEY"}, []string{"PGPASSWORD"}

type service struct {
	Image       string
	Ports       []string
	Environment map[string]string
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../" + name)
	require.NoError(t, err)
	return string(text)
}

func services(t *testing.T) map[string]service {
	t.Helper()
	var file struct{ Services map[string]service }
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "docker-compose.yml")), &file))
	require.Contains(t, file.Services, "joorsync")
	return file.Services
}

// defaults gives every variable that joorsync reads, with its default.
func defaults() map[string]string {
	all := map[string]string{}
	for _, variable := range config.Variables() {
		all[variable.Name] = variable.Default
	}
	for _, entry := range config.Catalog {
		all[string(entry.Key)] = ""
	}
	for _, name := range temporalVariables {
		all[name] = ""
	}
	return all
}

func TestEnvExampleShowsEveryVariableAtItsDefault(t *testing.T) {
	t.Parallel()
	want := defaults()
	for _, used := range regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?`).FindAllStringSubmatch(read(t, "docker-compose.yml"), -1) {
		want[used[1]] = used[2]
	}
	shown := map[string]string{}
	for _, line := range regexp.MustCompile(`(?m)^#?(\w+)=(.*)$`).FindAllStringSubmatch(read(t, ".env.example"), -1) {
		shown[line[1]] = line[2]
	}
	require.Equal(t, want, shown)
}

func TestComposeSetsOnlyWhatJoorsyncReads(t *testing.T) {
	t.Parallel()
	environment := services(t)["joorsync"].Environment
	for name := range environment {
		if !slices.Contains(pgxVariables, name) {
			require.Contains(t, defaults(), name)
		}
	}
	settings, err := config.From(environment)
	require.NoError(t, err)
	for _, url := range []string{settings.DatabaseURL, settings.InboxDatabaseURL} {
		database := regexp.MustCompile(`/(\w+)\?`).FindStringSubmatch(url)[1]
		require.Contains(t, read(t, "deploy/compose/databases.sql"), "CREATE DATABASE "+database+";")
	}
	require.NotEqual(t, settings.DatabaseURL, settings.InboxDatabaseURL)
}

func TestComposePublishesOnlyTheWebhookBeyondLoopback(t *testing.T) {
	t.Parallel()
	var public []string
	for name, s := range services(t) {
		for _, port := range s.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				public = append(public, name+port[strings.LastIndex(port, ":"):])
			}
		}
	}
	require.Equal(t, []string{"joorsync" + services(t)["joorsync"].Environment["JOORSYNC_LISTEN"]}, public)
}

func TestComposeHasNoDefaultPassword(t *testing.T) {
	t.Parallel()
	found := 0
	for _, s := range services(t) {
		for name, value := range s.Environment {
			if strings.HasSuffix(name, "PASSWORD") || strings.HasSuffix(name, "PWD") {
				require.True(t, strings.HasPrefix(value, "${POSTGRES_PASSWORD:?"), "%s is %s", name, value)
				found++
			}
		}
	}
	require.NotZero(t, found)
}

// The tests run on the versions in go.mod, so the images must be those.
func TestImagesAreTheVersionsThatAreTested(t *testing.T) {
	t.Parallel()
	version := func(module string) string {
		return regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(module) + ` v?(\S+)`).FindStringSubmatch(read(t, "go.mod"))[1]
	}
	all := services(t)
	require.Equal(t, "temporalio/server:"+version("go.temporal.io/server"), all["temporal"].Image)
	require.Equal(t, "temporalio/admin-tools:"+version("go.temporal.io/server"), all["temporal-schema"].Image)
	require.Equal(t, "temporalio/ui:"+version("github.com/temporalio/ui-server/v2"), all["temporal-ui"].Image)
	require.Contains(t, read(t, "Dockerfile"), "FROM golang:"+version("go")+"-")
}
