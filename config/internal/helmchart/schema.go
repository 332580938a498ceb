package helmchart

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// compileSchema returns the check that Helm makes, with the library that Helm uses. Unlike Helm, it follows no
// reference out of the file.
func compileSchema(data []byte) (func(*yamltree.Node) []vcluster.Violation, error) {
	const url = "file:///" + schemaFile
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(url)
	if err != nil {
		return nil, err
	}
	return func(values *yamltree.Node) []vcluster.Violation {
		var failure *jsonschema.ValidationError
		if !errors.As(schema.Validate(values.PlainWithNulls()), &failure) {
			return nil
		}
		return violations(failure, values)
	}, nil
}

// mostViolations bounds the work. lint shows no more for a file.
const mostViolations = 1000

func violations(failure *jsonschema.ValidationError, values *yamltree.Node) []vcluster.Violation {
	var found []vcluster.Violation
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			if len(found) < mostViolations {
				found = append(found, violations(cause, values)...)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	path := pathOf(failure.InstanceLocation, values)
	switch k := failure.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		for _, name := range k.Properties[:min(len(k.Properties), mostViolations)] {
			found = append(found, vcluster.Violation{Path: path.Key(name), Rule: finding.UnknownKey, Fault: "is no key of it"})
		}
		return found
	case *kind.Required:
		return []vcluster.Violation{{Path: path, Rule: finding.MissingValue, Fault: "has no " + finding.Join(k.Missing, "and no")}}
	case *kind.Type:
		return []vcluster.Violation{{Path: path, Rule: finding.WrongType, Fault: "is " + k.Got + ", not " + finding.Join(k.Want, "or")}}
	}
	return []vcluster.Violation{{Path: path, Rule: finding.WrongValue, Fault: "does not fit: " + failure.ErrorKind.LocalizedString(message.NewPrinter(language.English))}}
}

// pathOf needs the values to tell a list's index from a map's key.
func pathOf(steps []string, values *yamltree.Node) yamltree.Path {
	var path yamltree.Path
	for _, step := range steps {
		entry, _ := values.Find(path)
		if index, err := strconv.Atoi(step); err == nil && entry.Value.Is(yamltree.List) {
			path = path.Item(index)
		} else {
			path = path.Key(step)
		}
	}
	return path
}
