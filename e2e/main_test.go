// Package e2e tests the built programs from outside, on a real PostgreSQL and
// a real Temporal server.
package e2e

import (
	"testing"

	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
