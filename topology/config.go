package topology

import (
	"math"
	"reflect"
	"time"
)

// Config is Storm's flat map of settings. Its values must be fit for JSON.
// A nil value is the same as none.
type Config map[string]any

// The config keys that the host acts on. All others just reach the components.
const (
	KeyName              = "topology.name"
	KeyDebug             = "topology.debug"                   // log every emit, ack and fail
	KeyMessageTimeout    = "topology.message.timeout.secs"    // how long a bolt may hold a tuple; 30
	KeyEnableTimeouts    = "topology.enable.message.timeouts" // false: for ever
	KeySubprocessTimeout = "topology.subprocess.timeout.secs" // how long a bolt with work may be silent; 30
	KeyWorkerTimeout     = "supervisor.worker.timeout.secs"   // the default of KeySubprocessTimeout
	KeyStartTimeout      = "stormhost.start.timeout.secs"     // ten subprocess timeouts, and at least 30
	KeyAckers            = "topology.acker.executors"         // 0 turns tracking off
	KeyMaxSpoutPending   = "topology.max.spout.pending"       // open trees per spout task; no limit
	KeyTickPeriod        = "topology.tick.tuple.freq.secs"    // no ticks
	KeyTasks             = "topology.tasks"                   // overrides a node's parallelism
	KeyMaxParallelism    = "topology.max.task.parallelism"    // caps every node's tasks
	KeyWorkers           = "topology.workers"                 // only the default of KeyAckers
	KeyEnvironment       = "topology.environment"             // variables for every child
	KeySerializer        = "topology.multilang.serializer"    // must be Storm's JSON one
)

// Int returns a key's whole number, or fallback if it has none.
func (c Config) Int(key string, fallback int) int {
	if n, ok := wholeNumber(c[key]); ok {
		return n
	}
	return fallback
}

// Bool returns a key's boolean, or fallback if it has none.
func (c Config) Bool(key string, fallback bool) bool {
	if b, ok := c[key].(bool); ok {
		return b
	}
	return fallback
}

// Seconds returns a key's whole seconds, or fallback if it has none.
func (c Config) Seconds(key string, fallback time.Duration) time.Duration {
	if n, ok := wholeNumber(c[key]); ok {
		return time.Duration(n) * time.Second
	}
	return fallback
}

// wholeNumber accepts any of Go's number types, within the range of Java's int.
func wholeNumber(value any) (int, bool) {
	v := reflect.ValueOf(value)
	if !v.CanInt() && !v.CanUint() && !v.CanFloat() {
		return 0, false
	}
	f := v.Convert(reflect.TypeFor[float64]()).Float()
	return int(f), f == math.Trunc(f) && math.Abs(f) <= math.MaxInt32
}
