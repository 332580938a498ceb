package shape

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// FromJSONSchema returns the format that a JSON Schema describes, for every release alike. It leaves out
// the limits that a Key cannot express.
func FromJSONSchema(data []byte) (*Key, error) {
	var top schemaNode
	if err := json.Unmarshal(data, &top); err != nil {
		return nil, err
	}
	r := schemaReader{top: &top, entered: map[*schemaNode]bool{}}
	root := r.key("", &top)
	return root, r.err
}

type schemaNode struct {
	Ref                  string                 `json:"$ref"`
	Defs                 map[string]*schemaNode `json:"$defs"`
	Definitions          map[string]*schemaNode `json:"definitions"`
	Type                 typeNames              `json:"type"`
	Description          string                 `json:"description"`
	Properties           map[string]*schemaNode `json:"properties"`
	PatternProperties    map[string]*schemaNode `json:"patternProperties"`
	AdditionalProperties *schemaNode            `json:"additionalProperties"`
	Items                *schemaNode            `json:"items"`
	OneOf                []*schemaNode          `json:"oneOf"`
	AnyOf                []*schemaNode          `json:"anyOf"`
	Enum                 []json.RawMessage      `json:"enum"`
	Required             []string               `json:"required"`
	Pattern              string                 `json:"pattern"`

	// isFalse marks the schema that nothing fits.
	isFalse bool
}

func (s *schemaNode) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		s.isFalse = text == "false"
		return nil
	}
	type plain schemaNode
	return json.Unmarshal(data, (*plain)(s))
}

type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if !strings.HasPrefix(string(data), "[") {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(t))
}

type schemaReader struct {
	top *schemaNode
	// entered holds the schemas on the way to the current one. One that holds itself is not followed again.
	entered map[*schemaNode]bool
	steps   int
	err     error
}

func (r *schemaReader) key(name string, s *schemaNode) *Key {
	key := &Key{Name: name, Forms: []Form{{Releases: everyRelease}}}
	r.fill(key, s)
	key.Forms[0].Type = cmp.Or(key.Forms[0].Type, Any)
	return key
}

// fill adds what s allows to key.
func (r *schemaReader) fill(key *Key, s *schemaNode) {
	// References can multiply a small schema. vCluster's takes about 5,000 steps.
	const mostSteps = 200_000
	if r.steps++; r.steps > mostSteps {
		r.err = fmt.Errorf("it has more than %d keys once its references are followed", mostSteps)
	}
	if s == nil || r.entered[s] || r.err != nil {
		return
	}
	r.entered[s] = true
	defer delete(r.entered, s)

	form := &key.Forms[0]
	key.Doc = cmp.Or(key.Doc, s.Description)
	form.Required = append(form.Required, s.Required...)
	r.fillType(key, s)
	for _, value := range s.Enum {
		if text := ""; json.Unmarshal(value, &text) == nil && text != "" {
			form.Allowed = append(form.Allowed, text)
		}
	}
	if s.Pattern != "" {
		form.Pattern, _ = regexp.Compile(s.Pattern) // One that Go cannot read is left out.
	}
	r.fillChoices(key, slices.Concat(s.OneOf, s.AnyOf))
	if s.Ref != "" {
		r.fill(key, r.resolve(s.Ref))
	}
}

// fillChoices adds the types of the choices. What a choice says beyond that counts only if it is the one of its type.
func (r *schemaReader) fillChoices(key *Key, schemas []*schemaNode) {
	form, all := &key.Forms[0], make([]*Key, len(schemas))
	for i, schema := range schemas {
		all[i] = r.key(key.Name, schema)
	}
	for _, types := range []Type{Bool, Int, Number, String, List, Object | Map, Any} {
		choices := slices.DeleteFunc(slices.Clone(all), func(choice *Key) bool { return choice.Forms[0].Type&types == 0 })
		switch {
		case len(choices) == 0 || form.Type&types != 0:
		case len(choices) > 1:
			form.Type |= types &^ Object
		default:
			only := choices[0].Forms[0]
			form.Type, form.Pattern = form.Type|only.Type, cmp.Or(form.Pattern, only.Pattern)
			form.Allowed, form.Required = append(form.Allowed, only.Allowed...), append(form.Required, only.Required...)
			key.Children = append(key.Children, choices[0].Children...)
		}
	}
}

func (r *schemaReader) fillType(key *Key, s *schemaNode) {
	types := map[string]Type{"boolean": Bool, "integer": Int, "number": Number, "string": String, "array": List}
	form := &key.Forms[0]
	for _, name := range s.Type {
		form.Type |= types[name]
	}
	if s.Items != nil {
		key.Children = append(key.Children, r.key(AnyItem, s.Items))
	}
	if !slices.Contains(s.Type, "object") && s.Properties == nil && s.AdditionalProperties == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		key.Children = append(key.Children, r.key(name, s.Properties[name]))
	}
	others := s.AdditionalProperties
	for pattern, schema := range s.PatternProperties {
		if others = schema; pattern != ".*" {
			others = nil
			break
		}
	}
	if others != nil && others.isFalse {
		form.Type |= Object
		return
	}
	form.Type |= Map
	key.Children = append(key.Children, r.key(AnyKey, others))
}

func (r *schemaReader) resolve(ref string) *schemaNode {
	for prefix, definitions := range map[string]map[string]*schemaNode{"#/$defs/": r.top.Defs, "#/definitions/": r.top.Definitions} {
		if name, ok := strings.CutPrefix(ref, prefix); ok && definitions[name] != nil {
			return definitions[name]
		}
	}
	return nil
}
