package config

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/viper"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

const (
	variablePrefix   = "VOLBRIDGE_"
	settingsVariable = variablePrefix + "SETTINGS"
)

// environment reads the VOLBRIDGE_* variables. Files do not go through viper, which would
// lower-case label keys, split them at dots, and accept keys in the wrong case.
type environment struct {
	viper *viper.Viper
}

func newEnvironment() environment {
	v := viper.NewWithOptions(viper.EnvKeyReplacer(strings.NewReplacer(".", "_")))
	v.SetEnvPrefix(strings.TrimSuffix(variablePrefix, "_"))
	v.AutomaticEnv()
	return environment{v}
}

func (e environment) settingsText() string { return e.viper.GetString("settings") }

// layers returns one layer for each setting that has its variable set.
func (e environment) layers() ([]*yamltree.Node, []finding.Finding) {
	var layers []*yamltree.Node
	var findings []finding.Finding
	var names []string
	for _, setting := range shape.Of(Default()).Settings() {
		name := variableName(setting.Path)
		names = append(names, name)
		text := e.viper.GetString(setting.Path.String())
		if text == "" {
			continue
		}
		value, err := parseVariable(name, text, setting.In(shape.Unversioned).Type)
		if err != nil {
			findings = append(findings, finding.Unreadable(err))
			continue
		}
		layers = append(layers, yamltree.NewMap().WithEntry(setting.Path, yamltree.Entry{Pos: value.Pos, Value: value}))
	}
	return layers, append(findings, unknownVariables(names)...)
}

func variableName(path yamltree.Path) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(path.String(), ".", "_"))
}

// parseVariable reads text as YAML. A list may leave out its brackets.
func parseVariable(name, text string, want shape.Type) (*yamltree.Node, *yamltree.Error) {
	if want == shape.List && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "- ") {
		text = "[" + text + "]"
	}
	file, err := yamltree.Parse(name, []byte(text))
	if err != nil {
		return nil, err
	}
	return yamltree.Merge(file.Documents...), nil
}

// unknownVariables reports the variables that can only be meant as settings, but name none.
// Others share the prefix: flags, and those that Kubernetes sets for a Service named volbridge.
func unknownVariables(known []string) []finding.Finding {
	var findings []finding.Finding
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		isServiceLink := strings.Contains(name, "_SERVICE_") || strings.Contains(name, "_PORT")
		inSection := strings.HasPrefix(name, variablePrefix+"SYNC_") || strings.HasPrefix(name, variablePrefix+"POLICY_")
		if !inSection || isServiceLink || slices.Contains(known, name) {
			continue
		}
		remedy := "unset it"
		if nearest, ok := words.Nearest(name, known); ok {
			remedy = "did you mean " + nearest + "?"
		}
		findings = append(findings, finding.Finding{
			File: name, Rule: finding.UnknownKey, Severity: finding.Error, Message: "no setting has this variable", Remedy: remedy,
		})
	}
	return findings
}
