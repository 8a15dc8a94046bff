package flux_test

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/builtin/kafka"
	"github.com/stormhost/stormhost/flux"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

func TestSchemaAgreesWithLoad(t *testing.T) {
	text, err := flux.Schema(kafka.Kinds()...)
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("topology.json", document))
	schema, err := compiler.Compile("topology.json")
	require.NoError(t, err)

	for source, valid := range map[string]bool{
		wrappers:     true,
		kafkaClasses: true,
		"spouts: [{id: a, builtin: lines, with: {path: x}, parallelism: '${n:-2}'}]":     true,
		"spouts: [{id: a, builtin: kafka, with: {brokers: 'a:1', topic: [t]}}]":          true,
		"spouts: [{id: a, command: [sleep, 1], outputs: {s: [f]}, activate: auto}]":      true,
		"spouts: [{id: a, builtin: lines, with: {path: x, brokers: y}}]":                 false,
		"spouts: [{id: a, builtin: lines}]":                                              false,
		"spouts: [{id: a, builtin: count}]":                                              false,
		"spouts: [{id: a}]":                                                              false,
		"spouts: [{id: a, command: [x], heartbeats: true}]":                              false,
		"spouts: [{id: a, command: [x], parallelism: 0}]":                                false,
		"{spouts: [{id: a, command: [x]}], streams: [{from: a, grouping: {type: ANY}}]}": false,
	} {
		enter(t, source)
		_, err := flux.Load(t.Context(), ".", flux.Options{Lookup: flux.LookupNothing, Kinds: kafka.Kinds()})
		assert.Equal(t, valid, err == nil, "Load of %s: %v", source, err)

		root, err := yamlfile.Parse("", source, yamlfile.Options{})
		require.NoError(t, err)
		err = schema.Validate(root.Value())
		assert.Equal(t, valid, err == nil, "the schema on %s: %v", source, err)
	}
}
