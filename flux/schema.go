package flux

import (
	"github.com/stormhost/stormhost/builtin"
	"github.com/stormhost/stormhost/internal/yamlfile"
)

// Schema returns the JSON Schema of topology files, for editors. It is made from
// the definitions that [Load] reads by. kinds are as in [Options.Kinds].
func Schema(kinds ...builtin.Kind) ([]byte, error) {
	schema := yamlfile.Describe(file{})
	properties := propertiesOf(schema)
	properties["spouts"] = describeParts(properties["spouts"], spout{}, true, allKinds(kinds))
	properties["bolts"] = describeParts(properties["bolts"], bolt{}, false, allKinds(kinds))
	return yamlfile.Document("stormhost topology", schema)
}

// describeParts ties each builtin's name to its options.
func describeParts(list, definition any, isSpout bool, kinds []builtin.Kind) yamlfile.Object {
	type object = yamlfile.Object
	var names []string
	var rules, oneForm []object
	for _, kind := range kinds {
		if kind.IsSpout == isSpout {
			names = append(names, kind.Name)
			with := yamlfile.Describe(kind.New())
			then := object{"properties": object{"with": with}}
			if len(with["required"].([]string)) > 0 {
				then["required"] = []string{"with"}
			}
			rules = append(rules, object{
				"if":   object{"required": []string{"builtin"}, "properties": object{"builtin": object{"const": kind.Name}}},
				"then": then,
			})
		}
	}
	for _, form := range forms {
		oneForm = append(oneForm, object{"required": []string{form}})
	}
	item := yamlfile.Describe(definition)
	item["allOf"], item["oneOf"] = rules, oneForm
	propertiesOf(item)["builtin"].(object)["enum"] = names
	return object{"type": []string{"array", "null"}, "items": item, "description": list.(object)["description"]}
}

func propertiesOf(schema yamlfile.Object) yamlfile.Object {
	return schema["properties"].(yamlfile.Object)
}
