package yamltree

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var floatPattern = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// ParseScalar reads text as Helm reads a value without quotes: by YAML 1.1, where yes and on are true.
func ParseScalar(text string) *Node {
	kind, canonical := resolvePlain(text)
	return &Node{Kind: kind, Text: canonical}
}

func resolveScalar(raw *yaml.Node) (Kind, string) {
	if raw.Style&yaml.TaggedStyle != 0 {
		switch raw.Tag {
		case "!!null", "!!bool", "!!int", "!!float":
			return resolvePlain(raw.Value)
		}
	}
	if raw.Style != 0 {
		return String, raw.Value
	}
	return resolvePlain(raw.Value)
}

func resolvePlain(text string) (Kind, string) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null, ""
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return Bool, "true"
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return Bool, "false"
	}
	if !strings.ContainsAny(text[:1], "+-.0123456789") {
		return String, text
	}
	digits := strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return Int, strconv.FormatInt(n, 10)
	}
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return Int, strconv.FormatUint(n, 10)
	}
	f, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil || !floatPattern.MatchString(digits):
		return String, text
	case f == math.Trunc(f) && math.Abs(f) < 1<<53:
		// Helm passes values through JSON, where 3.0 is an integer.
		return Int, strconv.FormatInt(int64(f), 10)
	default:
		return Float, strconv.FormatFloat(f, 'g', -1, 64)
	}
}
