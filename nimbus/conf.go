package nimbus

import (
	"encoding/json"
	"fmt"
	"maps"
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

func (p *packer) topologyConf() string {
	conf := stormConf(p.topology.Config)
	maps.DeleteFunc(conf, func(_ string, value any) bool { return value == nil }) // or it would replace the cluster's default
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
	if conf[topology.KeyEnvironment] != nil {
		conf[topology.KeyEnvironment] = environment(conf) // Nimbus takes only strings
	}
	p.raiseTimeouts(conf)
	return p.encode(nil, conf)
}

// environment returns the variables in a config that [stormConf] has made.
func environment(conf topology.Config) map[string]string {
	given, _ := conf[topology.KeyEnvironment].(map[string]any)
	env := map[string]string{}
	for name, value := range given {
		env[name] = fmt.Sprint(value)
	}
	return env
}

// raiseTimeouts gives the whole topology the longest timeouts of any of its
// nodes, since Storm ignores a node's own.
func (p *packer) raiseTimeouts(conf topology.Config) {
	const usual = 30
	raise := func(key string, seconds func(topology.Config) int) {
		limit, slowest := seconds(conf), ""
		for _, n := range p.topology.Nodes {
			if own := seconds(p.nodeConf(n)); own > limit {
				limit, slowest = own, n.ID
			}
		}
		if slowest != "" {
			conf[key] = limit
			p.note("Storm has one %s for all, so it is %d, as %q asks", key, limit, slowest)
		}
	}
	raise(topology.KeyMessageTimeout, func(c topology.Config) int { return c.Int(topology.KeyMessageTimeout, usual) })
	raise(topology.KeySubprocessTimeout, func(c topology.Config) int {
		return c.Int(topology.KeySubprocessTimeout, c.Int(topology.KeyWorkerTimeout, usual))
	})
}

// nodeConf returns the settings that hold for a node under stormhost's own host.
func (p *packer) nodeConf(n *topology.Node) topology.Config {
	conf := topology.Config{}
	maps.Copy(conf, p.topology.Config)
	maps.Copy(conf, stormConf(n.Config))
	return conf
}

// stormConf returns a deep copy of c, in JSON's types and as Storm wants its own
// keys. On Storm a null hides an inherited value, so it is kept only where it
// means "none" here too.
func stormConf(c topology.Config) topology.Config {
	conf := topology.Config{}
	for key, value := range c {
		if value == nil {
			continue
		}
		encoded, _ := multilang.Encode(value) // the topology is valid
		conf[key] = encoded.Decode()
		if f, ok := conf[key].(float64); ok && strings.HasPrefix(key, "topology.") && f == math.Trunc(f) && math.Abs(f) <= math.MaxInt32 {
			conf[key] = int64(f) // 2.0 for an integer is an internal error
		}
	}
	for _, key := range []string{topology.KeyMaxSpoutPending, topology.KeyTickPeriod} {
		if _, given := c[key]; given && conf.Int(key, 0) == 0 {
			conf[key] = nil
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
