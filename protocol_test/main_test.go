// Package protocol_test runs real children, written against real adapters,
// through the whole host.
package protocol_test

import (
	"testing"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
