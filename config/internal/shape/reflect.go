package shape

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Of derives a format from a struct that holds its defaults. It reads three tags: json for the
// name, doc for the description, and validate for the values of oneof.
func Of(defaults any) *Key {
	return keyOf("", reflect.ValueOf(defaults), "")
}

func keyOf(name string, value reflect.Value, rules string) *Key {
	key := &Key{Name: name}
	form := Form{Releases: everyRelease}
	switch t := value.Type(); t.Kind() {
	case reflect.Bool:
		form.Type, key.Default = Bool, value.Bool()
	case reflect.Int, reflect.Int32, reflect.Int64:
		form.Type, key.Default = Int, value.Int()
	case reflect.String:
		form.Type, form.Allowed, key.Default = String, oneOf(rules), value.String()
		if slices.Contains(form.Allowed, "true") {
			form.Type |= Bool
		}
	case reflect.Slice:
		form.Type, key.Children = List, []*Key{keyOf(AnyItem, reflect.Zero(t.Elem()), "")}
	case reflect.Map:
		form.Type, key.Children = Map, []*Key{keyOf(AnyKey, reflect.Zero(t.Elem()), "")}
	case reflect.Pointer:
		return keyOf(name, reflect.Zero(t.Elem()), rules)
	case reflect.Struct:
		form.Type, key.Children = Object, fieldsOf(value)
	default:
		panic(fmt.Sprintf("setting %s has the unsupported type %s", name, t))
	}
	key.Forms = []Form{form}
	return key
}

func fieldsOf(value reflect.Value) []*Key {
	var apiDocs map[string]string
	if documented, ok := value.Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		apiDocs = documented.SwaggerDoc()
	}
	var keys []*Key
	for field, fieldValue := range value.Fields() {
		name := JSONName(field)
		key := keyOf(name, fieldValue, field.Tag.Get("validate"))
		key.Doc = cmp.Or(field.Tag.Get("doc"), apiDocs[name])
		// A section's description is that of its switch.
		if enabled := key.Child("enabled"); enabled != nil && enabled.Doc == "" {
			enabled.Doc = key.Doc
		}
		keys = append(keys, key)
	}
	return keys
}

// JSONName returns the name that a field has in files.
func JSONName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func oneOf(rules string) []string {
	for rule := range strings.SplitSeq(rules, ",") {
		if values, ok := strings.CutPrefix(rule, "oneof="); ok {
			return strings.Fields(values)
		}
	}
	return nil
}

// Setting is a key that takes a value as a whole, as opposed to a section of other keys.
type Setting struct {
	Path yamltree.Path
	*Key
}

// Settings lists the settings of a format made by Of, in order. A label selector is one setting.
func (k *Key) Settings() []Setting {
	var settings []Setting
	var walk func(key *Key, path yamltree.Path)
	walk = func(key *Key, path yamltree.Path) {
		if key.In(Unversioned).Type != Object || key.Child("matchLabels") != nil {
			settings = append(settings, Setting{Path: path, Key: key})
			return
		}
		for _, child := range key.Children {
			walk(child, path.Key(child.Name))
		}
	}
	walk(k, nil)
	return settings
}
