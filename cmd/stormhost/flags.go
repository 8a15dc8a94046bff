package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormhost/stormhost/runtime"
)

// oneArg is for a command whose Use names its only argument.
func oneArg(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		return nil
	}
	name, arg, _ := strings.Cut(cmd.Use, " ")
	return fmt.Errorf("%s takes one argument, %s, and got %d", name, arg, len(args))
}

// A period is the value of a flag that takes a time. It refuses 0, which the host
// would take for the default.
type period struct{ d *time.Duration }

func (p period) Type() string { return "duration" }

func (p period) String() string {
	if *p.d == 0 {
		return ""
	}
	return p.d.String()
}

func (p period) Set(value string) (err error) {
	if *p.d, err = time.ParseDuration(value); err != nil || *p.d <= 0 {
		return errors.New("want a time above 0 with its unit, such as 500ms, 10s or 2m")
	}
	return nil
}

// A limit is the value of a flag that takes a count or "forever".
type limit struct{ n *int }

func newLimit(n *int, fallback int) limit {
	*n = fallback
	return limit{n}
}

func (l limit) String() string { return strconv.Itoa(*l.n) }
func (l limit) Type() string   { return "N|forever" }

func (l limit) Set(value string) error {
	switch n, err := strconv.Atoi(value); {
	case value == "forever":
		*l.n = runtime.Forever
	case err != nil || n < 0:
		return errors.New(`want a count from 0 up, or "forever"`)
	case n == 0:
		*l.n = runtime.Never
	default:
		*l.n = n
	}
	return nil
}
