package nimbus

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stormhost/stormhost/internal/text"
)

// chunkSize keeps an upload's frames well under Nimbus's limit.
const chunkSize = 300 << 10

// Submit uploads a bundle and starts its topology. It returns once Nimbus has
// accepted it, which says nothing of whether the children start: see [Client.Wait].
func (c *Client) Submit(ctx context.Context, b *Bundle) error {
	return c.withLeader(ctx, func(leader *conn, cluster *clusterSummary) error {
		if t, err := cluster.find(b.Name); err == nil {
			return fmt.Errorf("%w: the cluster already has a topology %q, which is %s", ErrNameTaken, b.Name, t.Status)
		}
		// Nimbus would accept the topology, and quietly give it fewer workers or none.
		if free, all := cluster.slots(); free < b.Workers {
			return fmt.Errorf("%w: %q needs %s, and the cluster has %d free of %s",
				ErrTooFewSlots, b.Name, text.Count(b.Workers, "worker"), free, text.Count(all, "slot"))
		}
		location, err := leader.upload(ctx, b)
		if err != nil {
			return fmt.Errorf("uploading the jar: %w", err)
		}
		err = leader.call(ctx, submitTopology, nil, b.Name, location, b.conf, b.spec)
		if errors.Is(err, ErrUnreachable) {
			return fmt.Errorf("%w; %q may have been submitted all the same", err, b.Name)
		}
		return err
	})
}

// upload returns the name that Nimbus has given to the jar.
func (c *conn) upload(ctx context.Context, b *Bundle) (location string, err error) {
	if err := c.call(ctx, beginFileUpload, &location); err != nil {
		return "", err
	}
	chunks := bufio.NewWriterSize(writerFunc(func(data []byte) error {
		for chunk := range slices.Chunk(data, chunkSize) {
			if err := c.call(ctx, uploadChunk, nil, location, chunk); err != nil {
				return err
			}
		}
		return nil
	}), chunkSize)
	if err := b.WriteJar(chunks); err != nil {
		return "", err
	}
	if err := chunks.Flush(); err != nil {
		return "", err
	}
	return location, c.call(ctx, finishFileUpload, nil, location)
}

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) {
	if err := f(p); err != nil {
		return 0, err
	}
	return len(p), nil
}
