package yamlfile

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// An Object is a JSON Schema, or a part of one.
type Object = map[string]any

// A Describer is a type that gives its own JSON Schema.
type Describer interface {
	DescribeYAML() Object
}

// Schema returns the JSON Schema of the files that [Decode] stores in value's type.
func Schema(title string, value any) ([]byte, error) { return Document(title, Describe(value)) }

// Document returns a schema as the text of a file.
func Document(title string, schema Object) ([]byte, error) {
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", title
	out, err := json.MarshalIndent(schema, "", "  ")
	return append(out, '\n'), err
}

// Describe returns the schema of value's type, which must not contain itself.
func Describe(value any) Object { return describe(reflect.TypeOf(value), field{}) }

func describe(t reflect.Type, f field) Object {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch v := reflect.New(t).Interface().(type) {
	case Describer:
		return v.DescribeYAML()
	case *Node, *any:
		return Object{}
	case *time.Duration:
		return orPlaceholder(Object{"type": "string", "pattern": `^([0-9.]+(ns|us|µs|ms|s|m|h))+$`})
	case encoding.TextUnmarshaler:
		if t.Kind() == reflect.Slice {
			return Object{"type": append([]string{"array"}, scalarTypes...), "items": describe(t.Elem(), f)}
		}
		return Object{"type": scalarTypes}
	}
	switch t.Kind() {
	case reflect.Struct:
		return describeStruct(t)
	case reflect.Map:
		return orPlaceholder(Object{"type": "object", "additionalProperties": describe(t.Elem(), field{})})
	case reflect.Slice:
		return orPlaceholder(Object{"type": "array", "items": describe(t.Elem(), f)})
	case reflect.String:
		return describeString(f.choices())
	case reflect.Bool:
		return orPlaceholder(Object{"enum": []any{true, false, "yes", "no", "on", "off"}})
	}
	schema := Object{"type": "integer"}
	if reflect.Zero(t).CanFloat() {
		schema["type"] = "number"
	}
	if least := f.tag.Get("min"); least != "" {
		schema["minimum"] = json.Number(least)
	}
	return orPlaceholder(schema)
}

var scalarTypes = []string{"string", "number", "boolean"}

func describeString(choices []string) Object {
	if len(choices) == 0 {
		return Object{"type": scalarTypes}
	}
	for _, choice := range choices {
		if lower := strings.ToLower(choice); !slices.Contains(choices, lower) {
			choices = append(choices, lower)
		}
	}
	return orPlaceholder(Object{"enum": choices})
}

func describeStruct(t reflect.Type) Object {
	properties, required := Object{}, []string{}
	for _, f := range fieldsOf(t) {
		property := describe(f.typ, f)
		if doc := f.tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		if properties[f.key] = property; f.required() {
			required = append(required, f.key)
		}
	}
	return Object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// orPlaceholder also allows ${name}, which an editor sees unfilled, and no value.
func orPlaceholder(schema Object) Object {
	return Object{"anyOf": []Object{schema, {"type": []string{"string", "null"}, "pattern": `\$\{.+\}`}}}
}
