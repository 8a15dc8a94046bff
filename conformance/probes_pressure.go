package conformance

import (
	"errors"
	"time"

	"github.com/stormhost/stormhost/internal/driver"
	"github.com/stormhost/stormhost/multilang"
)

// pressureLoad is how many syncs fill a pipe and the reader's buffer.
const pressureLoad = 6000

// probeBackPressure fills the child's stdout with syncs, which cost it no work.
func probeBackPressure(s *suite, c *child) error {
	if err := c.keepsUp(); err != nil {
		return err
	}
	c.beat(pressureLoad)
	c.Stall(100 * time.Millisecond)
	for {
		c.Take()
		err := c.AwaitSync()
		if err == nil {
			return s.work(c)
		}
		// On a busy machine it may be getting on, slowly.
		if !errors.Is(err, driver.ErrTimeout) || len(driver.Messages(c.Take(), multilang.Sync)) == 0 {
			return err
		}
	}
}

// keepsUp spares a child that would take too long over the load, as a shell script
// would. The best of a few samples counts.
func (c *child) keepsUp() error {
	const sample, tries = 200, 3
	for range tries {
		began := time.Now()
		c.beat(sample)
		if err := c.AwaitSync(); err != nil || time.Since(began)*pressureLoad/sample < 2*c.Timeout {
			return err
		}
	}
	return notRun("it answers heartbeats too slowly to fill a pipe")
}

func (c *child) beat(n int) {
	c.Together(func() {
		for range n {
			c.Heartbeat()
		}
	})
}
