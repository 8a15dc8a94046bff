package shell

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// doubtTime is how long a child that lives on after an error takes to be believed.
// One that can be asked with a heartbeat need not be believed for much longer.
const doubtTime, longDoubtTime = time.Second, 20 * time.Second

// fromPystorm reports whether an error is one that pystorm has made of an
// exception. It follows each with a sync that answers nothing.
func fromPystorm(text string) bool {
	headline, _, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(headline, "Python ") && strings.Contains(headline, " raised")
}

// A doubt is the time after an error frame, when it is not known whether the
// child is dying. A dying pystorm syncs and fails whole batches, which must not
// count, so what follows the error is put off until the child shows that it lives.
type doubt struct {
	raised atomic.Bool // the child has done no work since its last error

	mu       sync.Mutex
	text     string
	deferred []func()
	timer    *time.Timer
}

// raise begins a doubt, with a first action to put off.
func (d *doubt) raise(text string, patience time.Duration, action func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.resolve()
	d.text, d.deferred = text, append(d.deferred, action)
	d.timer = time.AfterFunc(patience, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.resolve()
	})
	d.raised.Store(true)
}

func (d *doubt) resolve() {
	if d.timer != nil {
		d.timer.Stop()
	}
	for _, action := range d.deferred {
		action()
	}
	d.deferred = nil
}

// putOff runs the action once the child is known to live. It gets the error's text.
func (d *doubt) putOff(action func(text string)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if text := d.text; d.deferred == nil {
		action(text)
	} else {
		d.deferred = append(d.deferred, func() { action(text) })
	}
}

// lift ends any doubt: the child lives.
func (d *doubt) lift() {
	if d.raised.Load() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.resolve()
		d.text = ""
		d.raised.Store(false)
	}
}

// confirm ends any doubt for a child that has died, and returns its last error.
func (d *doubt) confirm() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.deferred = nil
	d.resolve()
	return d.text
}
