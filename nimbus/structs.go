package nimbus

// These are the parts of Nimbus's Thrift structs that are used here. Only their
// field ids and types travel. In a union, all pointers but one are nil.

type topologySpec struct {
	Spouts      map[string]componentSpec `thrift:"1"`
	Bolts       map[string]componentSpec `thrift:"2"`
	StateSpouts map[string]componentSpec `thrift:"3"` // required, and never used
}

type componentSpec struct {
	Object struct {
		Shell shellSpec `thrift:"2"`
	} `thrift:"1"`
	Common commonSpec `thrift:"2"`
}

type shellSpec struct {
	Program  string `thrift:"1"`
	Argument string `thrift:"2"`
}

type commonSpec struct {
	Inputs      map[streamID]groupingSpec `thrift:"1"`
	Streams     map[string]streamSpec     `thrift:"2"`
	Parallelism int32                     `thrift:"3"`
	Conf        string                    `thrift:"4"` // JSON
}

type streamID struct {
	Component string `thrift:"1"`
	Stream    string `thrift:"2"`
}

type streamSpec struct {
	Fields []string `thrift:"1"`
	Direct bool     `thrift:"2"`
}

type groupingSpec struct {
	Fields         *[]string   `thrift:"1"` // empty means global
	Shuffle        *struct{}   `thrift:"2"`
	All            *struct{}   `thrift:"3"`
	None           *struct{}   `thrift:"4"`
	Custom         *javaObject `thrift:"6"`
	LocalOrShuffle *struct{}   `thrift:"8"`
}

type javaObject struct {
	Class string     `thrift:"1"`
	Args  []struct{} `thrift:"2"`
}

type killOptions struct {
	WaitSeconds *int32 `thrift:"1"`
}

type exception struct {
	Message string `thrift:"1"`
}

type nimbusSummary struct {
	Host  string `thrift:"1"`
	Port  int32  `thrift:"2"`
	Leads bool   `thrift:"4"`
}

type clusterSummary struct {
	Supervisors []supervisorSummary `thrift:"1"`
	Topologies  []topologySummary   `thrift:"3"`
	Nimbuses    []nimbusSummary     `thrift:"4"`
}

type supervisorSummary struct {
	Slots int32 `thrift:"3"`
	Used  int32 `thrift:"4"`
}

type topologySummary struct {
	ID      string `thrift:"1"`
	Name    string `thrift:"2"`
	Workers int32  `thrift:"5"`
	Uptime  int32  `thrift:"6"`
	Status  string `thrift:"7"`
}

type topologyPage struct {
	Spouts map[string]componentStats `thrift:"9"`
	Bolts  map[string]componentStats `thrift:"10"`
}

type componentStats struct {
	Counts struct {
		Tasks   int32 `thrift:"2"`
		Emitted int64 `thrift:"3"`
		Acked   int64 `thrift:"5"`
		Failed  int64 `thrift:"6"`
	} `thrift:"2"`
}

type topologyInfo struct {
	Executors []executorSummary      `thrift:"4"`
	Status    string                 `thrift:"5"`
	Errors    map[string][]errorInfo `thrift:"6"`
	Scheduler string                 `thrift:"513"` // why it has no workers, if the scheduler says
}

type executorSummary struct {
	Host   string `thrift:"3"`
	Port   int32  `thrift:"4"`
	Uptime int32  `thrift:"5"` // as of its worker's last report
}

type errorInfo struct {
	Trace string `thrift:"1"`
	Time  int32  `thrift:"2"`
	Host  string `thrift:"3"`
	Port  int32  `thrift:"4"`
}
