package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/helmchart"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// draft7 is the newest draft that every Helm 3 and the common editors understand.
const draft7 = "http://json-schema.org/draft-07/schema#"

func builtInSchema(t Target) ([]byte, error) {
	described := target.Of(t)
	if err := described.CheckKnown(); err != nil {
		return nil, err
	}
	var schema *jsonschema.Schema
	if version := described.Version; version.IsZero() {
		schema = schemaOf(settingsv1.Keys(), shape.Unversioned)
		schema.Title, schema.Required = config.APIVersion+" settings", []string{"apiVersion"}
	} else {
		schema = schemaOf(vcluster.Keys(), version.Release())
		schema.Title = fmt.Sprintf("vCluster %s values", version.Release())
	}
	return encode(schema)
}

// Schema returns the JSON Schema of a target, and that of volbridge/v1 for the zero Target. Every key also takes null, which means unset.
// Given the path of a directory or archive of vCluster's chart, it has that chart's keys, descriptions and defaults.
func Schema(t Target, path string) ([]byte, error) {
	if path == "" {
		return builtInSchema(t)
	}
	described := target.Of(t)
	if described.IsSettings {
		return nil, fmt.Errorf("a chart describes vCluster's values, not %s", t)
	}
	onDisk, err := helmchart.Load(path, described.Version)
	if err != nil {
		return nil, err
	}
	chart := vcluster.Chart{}.With(onDisk)
	schema := schemaOf(chart.Keys(), chart.Release)
	if schema == jsonschema.TrueSchema {
		return nil, fmt.Errorf("the schema of the chart %s describes no keys", path)
	}
	describe(schema, onDisk.Defaults)
	schema.Title = "Values of " + chart.Label
	return encode(schema)
}

// describe adds the defaults, and takes the comment above one for a description that is missing.
func describe(schema *jsonschema.Schema, defaults *yamltree.Node) {
	if schema.Properties == nil {
		return
	}
	for _, e := range defaults.Fields() {
		property, ok := schema.Properties.Get(e.Key)
		if !ok || property == jsonschema.TrueSchema {
			continue
		}
		property.Description = cmp.Or(property.Description, e.Pos.CommentAbove())
		if property.Properties == nil {
			property.Default = e.Value.Plain()
		}
		describe(property, e.Value)
	}
}

func encode(schema *jsonschema.Schema) ([]byte, error) {
	schema.Version = draft7
	data, err := json.MarshalIndent(schema, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(key *shape.Key, r shape.Release) *jsonschema.Schema {
	form := key.In(r)
	if form.Type == 0 || form.Type&shape.Any != 0 {
		if key != nil && key.Doc != "" {
			return &jsonschema.Schema{Description: key.Doc}
		}
		return jsonschema.TrueSchema
	}
	schema := &jsonschema.Schema{Description: key.Doc, Default: key.Default, Extras: map[string]any{"type": typeNames(form.Type)}}
	if len(form.Allowed) > 0 {
		schema.Enum = enumOf(form, key.Default == nil)
	}
	if form.Pattern != nil {
		schema.Pattern = form.Pattern.String()
	}
	if form.Type&shape.List != 0 {
		schema.Items = schemaOf(key.Child(shape.AnyItem), r)
	}
	if named := key.Named(r); len(named) > 0 {
		schema.Properties = jsonschema.NewProperties()
		for _, child := range named {
			schema.Properties.Set(child.Name, schemaOf(child, r))
		}
	}
	switch {
	case form.Type&shape.Map != 0:
		schema.AdditionalProperties = schemaOf(key.Child(shape.AnyKey), r)
	case form.Type&shape.Object != 0:
		schema.AdditionalProperties = jsonschema.FalseSchema
	}
	return schema
}

func typeNames(t shape.Type) []string {
	var names []string
	for bit, name := range map[shape.Type]string{
		shape.Bool: "boolean", shape.Int: "integer", shape.Number: "number",
		shape.String: "string", shape.List: "array", shape.Object | shape.Map: "object",
	} {
		if t&bit != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return append(names, "null")
}

func enumOf(form shape.Form, mayBeEmpty bool) []any {
	var values []any
	for _, value := range form.Allowed {
		values = append(values, value)
	}
	if form.Type&shape.Bool != 0 {
		values = append(values, true, false)
	}
	if mayBeEmpty {
		values = append(values, "")
	}
	return append(values, nil)
}
