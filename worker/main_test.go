package worker

import (
	"testing"

	"joorsync/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
