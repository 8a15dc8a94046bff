package nimbus

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/stormhost/stormhost/multilang"
	"github.com/stormhost/stormhost/topology"
)

const (
	keyKryoRegister = "topology.kryo.register"
	keySampleRate   = "topology.stats.sample.rate"
)

// jsonClasses are what Storm parses a child's lists, maps and long numbers into.
// A worker dies of sending another worker a class that is not registered.
var jsonClasses = []any{
	"org.apache.storm.shade.net.minidev.json.JSONArray",
	"org.apache.storm.shade.net.minidev.json.JSONObject",
	"java.math.BigDecimal",
	"java.math.BigInteger",
}

// setting returns the value that a key has for a node.
func setting(t *topology.Topology, n *topology.Node, key string) any {
	if value := n.Config[key]; value != nil {
		return value
	}
	return t.Config[key]
}

func (p *packer) topologyConf() string {
	conf := stormConf(p.topology.Config)
	for key, value := range conf {
		if value == nil {
			delete(conf, key) // or it would replace the cluster's default
		}
	}
	conf[topology.KeyWorkers] = p.Workers
	delete(conf, topology.KeySerializer) // it can only be the default, perhaps under an old name
	if conf[keySampleRate] == nil {
		conf[keySampleRate] = 1 // exact counts; next to a child's pipes they cost nothing
	}
	switch own := conf[keyKryoRegister].(type) {
	case nil:
		conf[keyKryoRegister] = jsonClasses
	case []any:
		conf[keyKryoRegister] = append(own, jsonClasses...)
	default:
		p.refuse(nil, topology.PartConfig, "%s must be a list", keyKryoRegister)
	}
	if env, ok := conf[topology.KeyEnvironment].(map[string]any); ok {
		for name, value := range env {
			env[name] = fmt.Sprint(value) // Nimbus takes only strings
		}
	}
	p.raiseTimeouts(conf)
	return p.encode(nil, conf)
}

// raiseTimeouts gives the whole topology the longest timeouts of any of its
// nodes, since Storm ignores a node's own.
func (p *packer) raiseTimeouts(conf topology.Config) {
	for _, key := range []string{topology.KeyMessageTimeout, topology.KeySubprocessTimeout} {
		limit, slowest := conf.Int(key, 30), ""
		for _, n := range p.topology.Nodes {
			if own := n.Config.Int(key, 0); own > limit {
				limit, slowest = own, n.ID
			}
		}
		if slowest != "" {
			conf[key] = limit
			p.note("Storm has one %s for all, so it is %d, as %q asks", key, limit, slowest)
		}
	}
}

func (p *packer) componentConf(n *topology.Node) string { return p.encode(n, stormConf(n.Config)) }

// stormConf returns a deep copy of c, in JSON's types and as Storm wants its own keys.
func stormConf(c topology.Config) topology.Config {
	conf := topology.Config{}
	for key, value := range c {
		encoded, _ := multilang.Encode(value) // the topology is valid
		conf[key] = encoded.Decode()
		if f, ok := conf[key].(float64); ok && strings.HasPrefix(key, "topology.") && f == math.Trunc(f) && math.Abs(f) <= math.MaxInt32 {
			conf[key] = int64(f) // 2.0 for an integer is an internal error
		}
	}
	for _, key := range []string{topology.KeyMaxSpoutPending, topology.KeyTickPeriod} {
		if conf.Int(key, -1) == 0 {
			conf[key] = nil // Storm's way to say none
		}
	}
	return conf
}

func (p *packer) encode(n *topology.Node, conf topology.Config) string {
	encoded, err := multilang.Encode(map[string]any(conf))
	if err != nil || !json.Valid(encoded) {
		p.refuse(n, topology.PartConfig, "the config holds NaN or an infinity, which Nimbus cannot read")
	}
	return string(encoded)
}
