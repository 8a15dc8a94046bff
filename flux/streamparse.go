package flux

import (
	"context"
	"errors"
)

const streamparseConfig = "config.json"

// Streamparse is what a streamparse project's env says about its cluster.
type Streamparse struct {
	Nimbus         string   // HOST or HOST:PORT
	Workers        []string // the machines
	UseVirtualenv  bool
	VirtualenvRoot string
	VirtualenvName string // the topology's name, unless the env gives another
}

func isStreamparse(string) bool               { return false }
func asksForStreamparse(string, Options) bool { return false }
func loadStreamparse(context.Context, string, Options) (*Project, error) {
	return nil, errors.ErrUnsupported
}
