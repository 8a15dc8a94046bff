package nimbus

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormhost/stormhost/nimbus/internal/wire"
	"github.com/stormhost/stormhost/topology"
)

// checkName is stricter than Nimbus: a name that URL encoding changes gets a
// worker that is restarted about once a minute.
func (p *packer) checkName() {
	if !regexp.MustCompile(`^[A-Za-z0-9_-]{1,200}$`).MatchString(p.Name) {
		p.refuse(nil, topology.PartName, "on Storm a topology's name has up to 200 of A-Z, a-z, 0-9, - and _, so %q needs another", p.Name)
	}
}

func (p *packer) addComponent(n *topology.Node, command shellSpec) {
	spec := componentSpec{Common: commonSpec{
		Inputs:      map[streamID]groupingSpec{},
		Streams:     map[string]streamSpec{},
		Parallelism: int32(max(n.Parallelism, 1)),
		Conf:        p.encode(n, stormConf(n.Config)),
	}}
	spec.Object.Shell = command
	for stream, fields := range n.Streams {
		spec.Common.Streams[stream] = streamSpec{Fields: fields}
	}
	for _, in := range n.Subscriptions() {
		grouping, err := stormGrouping(in.Grouping, p.topology.Node(in.From).Streams[in.Stream])
		if err != nil {
			p.refuse(n, topology.PartID, "its input from %q %v", in.From, err)
		}
		spec.Common.Inputs[streamID{in.From, in.Stream}] = grouping
	}
	if n.AnyOutput {
		p.refuse(n, topology.PartOutputs, "Storm needs its streams and their fields declared")
	}
	if n.IsSpout {
		p.spec.Spouts[n.ID] = spec
		return
	}
	p.spec.Bolts[n.ID] = spec
	if p.topology.Config.Int(topology.KeyAckers, 1) == 0 {
		return
	}
	if !n.Config.Bool(topology.KeyEnableTimeouts, true) && p.topology.Config.Bool(topology.KeyEnableTimeouts, true) {
		p.refuse(n, topology.PartID, "Storm ignores a bolt's own %s, so the tuples that it holds would time out and come again; "+
			"set that for the whole topology, or give it a longer %s", topology.KeyEnableTimeouts, topology.KeyMessageTimeout)
	}
	if n.Acks != nil && !*n.Acks {
		p.refuse(n, topology.PartID, "it does not ack, so on Storm its tuples would time out and come again for ever; "+
			"make it ack, or set %s to 0", topology.KeyAckers)
	}
}

// stormGrouping translates g, for a stream with the given fields.
func stormGrouping(g topology.Grouping, fields []string) (spec groupingSpec, err error) {
	chosen := &struct{}{}
	switch g.Type {
	case topology.Shuffle:
		spec.Shuffle = chosen
	case topology.LocalOrShuffle:
		spec.LocalOrShuffle = chosen
	case topology.None:
		spec.None = chosen
	case topology.All:
		spec.All = chosen
	case topology.Fields:
		spec.Fields = &g.Fields
	case topology.Global:
		spec.Fields = &[]string{}
	case topology.PartialKey:
		// Thrift cannot pass the class a list of fields, and without one it keys on the first value.
		spec.Custom = &javaObject{Class: "org.apache.storm.grouping.PartialKeyGrouping"}
		if len(g.Fields) > 0 && !slices.Equal(g.Fields, fields[:1]) {
			err = fmt.Errorf("has a partial key of %q, but without Java the key can only be the first field, %q", g.Fields, fields[0])
		}
	case topology.Direct:
		err = fmt.Errorf("has a %s grouping, and since Storm 2.6 a child's direct emit kills its worker; use FIELDS, or a stream for each receiver", g.Type)
	default:
		err = fmt.Errorf("has a %s grouping in Go, which Storm cannot call; use FIELDS on a field that holds the choice", g.Type)
	}
	return spec, err
}

// requestSize measures what submitting b sends in one call.
func requestSize(b *Bundle) int {
	request, _ := thrift.NewTSerializer().Write(context.Background(), wire.Fields{1: b.Name, 3: b.conf, 4: b.spec}) // memory cannot fail
	return len(request)
}
