package flux

import (
	"github.com/stormhost/stormhost/internal/yamlfile"
	"github.com/stormhost/stormhost/topology"
)

type node = yamlfile.Node

// These types define a topology file, for loading it and for its schema.

type file struct {
	yamlfile.Origin
	Name           string    `yaml:"name" doc:"The topology's name. The default is the file's."`
	Config         settings  `yaml:"config" doc:"Storm's settings and your own. All of them reach every component."`
	Includes       []include `yaml:"includes" doc:"Other files to merge into this one."`
	Components     []bean    `yaml:"components" doc:"Flux's Java objects, which others name by ref."`
	Spouts         []spout   `yaml:"spouts" doc:"Where tuples come from."`
	Bolts          []bolt    `yaml:"bolts" doc:"What processes them."`
	Streams        []stream  `yaml:"streams" doc:"Which bolt receives which stream."`
	WorkerHooks    []bean    `yaml:"workerHooks" doc:"Needs a JVM."`
	TopologySource *source   `yaml:"topologySource" doc:"Needs a JVM."`
}

type include struct {
	yamlfile.Origin
	File     string `yaml:"file" required:"true" doc:"A path from this file's folder, or else from the working directory."`
	Resource bool   `yaml:"resource" doc:"Look where a jar's resources come from."`
	Override bool   `yaml:"override" doc:"Let the included file win over this one."`
}

// An object is a Java object as Flux describes it.
type object struct {
	yamlfile.Origin
	ClassName       string     `yaml:"className" doc:"A Java class that stormhost stands in for, such as Flux's shell wrappers."`
	ConstructorArgs []*node    `yaml:"constructorArgs"`
	Factory         string     `yaml:"factory"`
	FactoryArgs     []*node    `yaml:"factoryArgs"`
	Properties      []property `yaml:"properties"`
	ConfigMethods   []method   `yaml:"configMethods"`
}

type property struct {
	yamlfile.Origin
	Name  string `yaml:"name" required:"true"`
	Value *node  `yaml:"value"`
	Ref   string `yaml:"ref"`
}

type method struct {
	yamlfile.Origin
	Name string  `yaml:"name" required:"true"`
	Args []*node `yaml:"args"`
}

type bean struct {
	ID string `yaml:"id"`
	object
}

type source struct {
	object
	MethodName string `yaml:"methodName"`
}

type component struct {
	ID          string            `yaml:"id" required:"true" doc:"The name that streams and logs use."`
	Command     command           `yaml:"command" doc:"The program and its arguments. No shell reads them."`
	Builtin     string            `yaml:"builtin" doc:"A ready-made component."`
	With        *node             `yaml:"with" doc:"The builtin's options."`
	Outputs     outputs           `yaml:"outputs" doc:"The names of the values that it emits: a list, or a list for each named stream."`
	Parallelism int               `yaml:"parallelism" min:"1" doc:"How many tasks it has, each a process of its own."`
	Env         map[string]string `yaml:"env" doc:"Extra environment variables."`
	Dir         string            `yaml:"dir" doc:"Where the command starts. The default is the folder that holds its script."`
	Config      settings          `yaml:"config" doc:"Settings that override the topology's."`
	object
	NumTasks    int     `yaml:"numTasks" min:"-1" doc:"Flux's number of tasks, which overrides parallelism."`
	OnHeapLoad  float64 `yaml:"onHeapMemoryLoad" doc:"A hint for Storm's scheduler."`
	OffHeapLoad float64 `yaml:"offHeapMemoryLoad" doc:"A hint for Storm's scheduler."`
	CPULoad     float64 `yaml:"cpuLoad" doc:"A hint for Storm's scheduler."`
}

type spout struct {
	component
	Activate mode `yaml:"activate" doc:"Whether the child is sent activate and deactivate."`
}

type bolt struct {
	component
	Acks       *bool `yaml:"acks" doc:"False for a bolt that never acks: reading a tuple then finishes it."`
	Stateless  bool  `yaml:"stateless" doc:"A restart loses nothing that the bolt has learnt."`
	Heartbeats mode  `yaml:"heartbeats" doc:"Whether the child is sent heartbeats."`
}

type stream struct {
	yamlfile.Origin
	From     string   `yaml:"from" required:"true" doc:"The id of the spout or bolt that emits."`
	To       string   `yaml:"to" required:"true" doc:"The id of the bolt that receives."`
	Grouping grouping `yaml:"grouping" doc:"Which of the bolt's tasks receive a tuple."`
	Name     string   `yaml:"name" doc:"A label, with no effect."`
}

type grouping struct {
	Type        topology.GroupingType `yaml:"type" enum:"SHUFFLE,FIELDS,GLOBAL,ALL,DIRECT,NONE,LOCAL_OR_SHUFFLE,PARTIAL_KEY,CUSTOM" doc:"SHUFFLE unless stated."`
	Args        []string              `yaml:"args" doc:"The fields of the key, for FIELDS and PARTIAL_KEY."`
	StreamID    string                `yaml:"streamId" doc:"A named stream, in place of the default one."`
	CustomClass *object               `yaml:"customClass" doc:"For CUSTOM: Storm's PartialKeyGrouping."`
}
