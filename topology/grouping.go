package topology

import "github.com/stormhost/stormhost/multilang"

// A Grouping decides which of a bolt's tasks receive a tuple.
type Grouping struct {
	Type   GroupingType
	Fields []string // the key, for Fields and PartialKey

	// Choose, for Custom, returns the receivers of a tuple, out of the bolt's task
	// ids in ascending order. Senders call it concurrently. It must not keep or
	// change its arguments.
	Choose func(t Tuple, tasks []int) []int
}

// A GroupingType is one of Storm's groupings, spelt as in Flux.
type GroupingType string

// The groupings.
const (
	Shuffle        GroupingType = "SHUFFLE"          // any one task; slow ones get less
	LocalOrShuffle GroupingType = "LOCAL_OR_SHUFFLE" // as Shuffle, since all tasks are local
	None           GroupingType = "NONE"             // as Shuffle
	Fields         GroupingType = "FIELDS"           // the task that Storm's hash of the key picks
	Global         GroupingType = "GLOBAL"           // the task with the lowest id
	All            GroupingType = "ALL"              // every task
	Direct         GroupingType = "DIRECT"           // the task that the emit names
	PartialKey     GroupingType = "PARTIAL_KEY"      // the less used of two tasks per key; by default the key is the first value
	Custom         GroupingType = "CUSTOM"           // the tasks that Choose returns
)

var groupingTypes = []GroupingType{Shuffle, LocalOrShuffle, None, Fields, Global, All, Direct, PartialKey, Custom}

// describe returns g as the handshake spells it.
func (g Grouping) describe() multilang.Grouping {
	switch g.Type {
	case Fields:
		return multilang.Grouping{Type: string(Fields), Fields: g.Fields}
	case Global:
		return multilang.Grouping{Type: string(Fields)}
	case PartialKey, Custom:
		return multilang.Grouping{Type: "CUSTOM_SERIALIZED"}
	default:
		return multilang.Grouping{Type: string(g.Type)}
	}
}
