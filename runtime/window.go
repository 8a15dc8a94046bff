package runtime

import "time"

// Limits on what one bolt task has been handed and has not read.
const (
	firstWindow, minWindow, maxWindow = 4, 2, 2048
	windowBytes                       = 2 << 20
	windowTime                        = 40 * time.Millisecond
)

// A window sizes a task's unread input to what it reads in windowTime, plus
// its own round trip: enough to keep it busy, and little to lose or wait for.
// It follows one tuple at a time from handing it over to the proof of reading.
type window struct {
	size int

	probe   int64 // the number of that tuple, or 0
	depth   int   // how many were unread with it
	sent    time.Time
	fastest time.Duration
}

func (w *window) handed(number int64, unread int) {
	if w.probe == 0 {
		w.probe, w.depth, w.sent = number, unread, time.Now()
	}
}

// read notes that all tuples up to a number have been read, and reports whether
// the size has changed.
func (w *window) read(number int64) bool {
	if w.probe == 0 || number < w.probe {
		return false
	}
	took := max(time.Since(w.sent), time.Microsecond)
	if w.fastest == 0 || took < w.fastest {
		w.fastest = took
	}
	fits := int(int64(w.depth) * int64(windowTime+w.fastest*3/2) / int64(took))
	old := w.size
	switch {
	case fits > w.size && 2*w.depth >= w.size:
		w.size = min(fits, 4*w.size, maxWindow)
	case fits < w.depth:
		w.size = max(fits, w.size/4, minWindow)
	}
	w.probe = 0
	return w.size != old
}
