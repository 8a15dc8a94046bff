// Package multilang reads and writes the frames of Storm's multilang protocol:
// a JSON value, then a line holding only "end". It serves both sides of the
// pipe and starts no processes.
//
// A host writes a [Handshake] and then [Input] frames; a child writes [Message]
// frames. Ids and tuple values stay raw JSON, as a [Value], so 7 and "7" remain
// different ids, big integers keep their digits and NaN passes through.
//
// Every Append function writes whole frames on one line of ASCII, which is the
// form that all adapters can read.
package multilang

// Limits on what a [Reader] and the parsers accept.
const (
	MaxFrameSize = 64 << 20 // bytes in one frame
	MaxDepth     = 1000     // arrays and objects open at once
)

// Names that the protocol reserves.
const (
	DefaultStream   = "default"
	SystemComponent = "__system"
	HeartbeatStream = "__heartbeat"
	TickStream      = "__tick"
	SystemTask      = -1
)

// A Command says what a frame asks for.
type Command string

// Commands of Storm's protocol. Ack and Fail travel in both directions.
const (
	Emit       Command = "emit"
	Ack        Command = "ack"
	Fail       Command = "fail"
	Sync       Command = "sync"
	Log        Command = "log"
	Error      Command = "error"
	Metrics    Command = "metrics"
	Next       Command = "next"
	Activate   Command = "activate"
	Deactivate Command = "deactivate"
)

// Commands of stormhost's extension, which are used only once both sides have
// agreed to it in the handshake.
const (
	Cleanup Command = "cleanup" // to a child: run the cleanup hook, then answer Closed
	Closed  Command = "closed"  // from a child: its cleanup has succeeded
	Output  Command = "output"  // from a child: text that its cleanup printed
	Finish  Command = "finish"  // from a spout: its input has ended
)

const frameEnd = "\nend\n"
