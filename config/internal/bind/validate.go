package bind

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-playground/validator/v10"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// rule is a validate tag. One with no test is built in, or reported by a check of a whole struct.
type rule struct {
	test            func(string) bool
	problem, remedy string
}

func rules() map[string]rule {
	passes := func(check func(string) []string) func(string) bool {
		return func(s string) bool { return len(check(s)) == 0 }
	}
	return map[string]rule{
		"objectname": {
			passes(validation.IsDNS1123Subdomain), "is not a valid object name",
			"use at most 253 lower-case letters, digits, dashes and dots, with a letter or digit at each end",
		},
		"claimname": {
			func(s string) bool {
				namespace, name, _ := strings.Cut(s, "/")
				return len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) == 0
			},
			"does not name a claim", "write namespace/name",
		},
		"hostdir": {
			func(s string) bool { return path.IsAbs(s) && !slices.Contains(strings.Split(s, "/"), "..") },
			`is not an absolute path free of ".."`, "write the directory in full, such as /mnt/tenants",
		},
		"literal": {
			func(s string) bool { return !strings.Contains(s, "*") },
			"holds a *, and patterns are not supported", "list each one; a directory covers everything below it",
		},
		"driver": {
			func(s string) bool { return len(validation.IsQualifiedName(strings.ToLower(s))) == 0 },
			"is not the name of a driver or a provisioner", "use a name such as ebs.csi.aws.com, rancher.io/local-path or nfs",
		},
		"period": {
			func(s string) bool {
				period, err := time.ParseDuration(s)
				return err == nil && period >= 0
			},
			"is not a length of time", "write it in hours, minutes or seconds, such as 168h for a week, or 0s for off",
		},
		"size": {
			func(s string) bool {
				size, err := resource.ParseQuantity(s)
				return err == nil && size.CmpInt64(1) >= 0 && strings.ContainsAny(s[len(s)-1:], "ikMGTPE")
			},
			"is not a size above zero with a unit", `write it as for a PVC, such as 500Gi, or "" for no bound`,
		},
		"labelkey": {
			passes(validation.IsQualifiedName), "is not a valid label key",
			"use an optional DNS prefix and a slash, then at most 63 letters, digits, dashes, underscores and dots",
		},
		"labelvalue": {
			passes(validation.IsValidLabelValue), "is not a valid label value",
			"use at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end",
		},
		"operator":   {nil, "is not a selector operator", "use In, NotIn, Exists or DoesNotExist"},
		"somevalues": {nil, "needs at least one value", "list values, or use Exists or DoesNotExist"},
		"novalues":   {nil, "takes no values", "remove the values, or use In or NotIn"},
		"unique":     {nil, "is the tenant's name for two host objects", "give each a name of its own"},
	}
}

func validate(settings any, root *yamltree.Node) []finding.Finding {
	known := rules()
	v := validator.New()
	v.RegisterTagNameFunc(shape.JSONName)
	for tag, r := range known {
		if r.test != nil {
			// Registering fails only for an empty tag or a nil function.
			_ = v.RegisterValidation(tag, func(field validator.FieldLevel) bool { return r.test(field.Field().String()) })
		}
	}
	v.RegisterStructValidation(func(level validator.StructLevel) { checkSelector(level, known) }, metav1.LabelSelector{})

	var faults validator.ValidationErrors
	if !errors.As(v.Struct(settings), &faults) {
		return nil
	}
	places := map[string]place{}
	indexPlaces(places, reflect.TypeOf(settings).Name(), place{entry: yamltree.Entry{Pos: root.Pos, Value: root}})
	var findings []finding.Finding
	for _, fault := range faults {
		at, value := locate(places, fault.Namespace()), fmt.Sprint(fault.Value())
		if fault.Tag() == "unique" {
			at, value = firstRepeat(at)
		}
		r, ok := known[fault.Tag()]
		if !ok {
			r = rule{problem: "is not allowed", remedy: "use " + finding.Join(strings.Fields(fault.Param()), "or")}
		}
		message := fmt.Sprintf("%s in %s %s", finding.Quote(value), at.path, r.problem)
		findings = append(findings, finding.New(at.entry.Pos, at.path, finding.WrongValue, message, r.remedy))
	}
	return findings
}

func checkSelector(level validator.StructLevel, known map[string]rule) {
	selector := level.Current().Interface().(metav1.LabelSelector)
	check := func(tag, value, name string) {
		if test := known[tag].test; test == nil || !test(value) {
			level.ReportError(value, name, "", tag, "")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		check("labelkey", key, "matchLabels["+key+"]")
		check("labelvalue", selector.MatchLabels[key], "matchLabels["+key+"]")
	}
	for i, expression := range selector.MatchExpressions {
		name := fmt.Sprintf("matchExpressions[%d]", i)
		check("labelkey", expression.Key, name+".key")
		for j, value := range expression.Values {
			check("labelvalue", value, fmt.Sprintf("%s.values[%d]", name, j))
		}
		switch operator := expression.Operator; operator {
		case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn:
			if len(expression.Values) == 0 {
				check("somevalues", string(operator), name+".operator")
			}
		case metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist:
			if len(expression.Values) > 0 {
				check("novalues", string(operator), name+".operator")
			}
		default:
			check("operator", string(operator), name+".operator")
		}
	}
}
