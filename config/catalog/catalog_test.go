package catalog_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/catalog"
)

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"volbridge/v1": "volbridge/v1", "vcluster@0.19.5": "vcluster@0.19.5", "vcluster@v0.19": "vcluster@0.19",
		"0.20.0-beta.1": "vcluster@0.20.0-beta.1", "vcluster@1.0.0": "vcluster@1.0.0",
		"vcluster@0.14": "", "vcluster@19": "", "vcluster@": "", "vcluster": "", "k3k@0.20": "", "volbridge/v2": "",
	} {
		if got, err := catalog.ParseTarget(text); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestSchema(t *testing.T) {
	const classes = "properties/sync/properties/fromHost/properties/storageClasses/properties/"
	for _, test := range []struct{ target, path, want string }{
		{"volbridge/v1", "required", `["apiVersion"]`},
		{"volbridge/v1", "additionalProperties", "false"},
		{"volbridge/v1", "properties/naming/enum", `["vcluster","k3k","same",null]`},
		{"volbridge/v1", classes + "enabled/enum", `["auto","true","false",true,false,null]`},
		{"volbridge/v1", classes + "enabled/default", `"auto"`},
		{"volbridge/v1", classes + "mappings/description", `"Offer host classes under other names."`},
		{"volbridge/v1", classes + "selector/properties/matchLabels/additionalProperties/type", `["string","null"]`},
		{"volbridge/v1", "properties/policy/properties/allowedDrivers/items/type", `["string","null"]`},
		{"vcluster@0.19", "properties/sync/properties/persistentvolumes/properties/enabled/type", `["boolean","null"]`},
		{"vcluster@0.19", "properties/sync/properties/toHost", "null"},
		{"vcluster@0.19", "properties/affinity/additionalProperties", "true"},
		{"vcluster@0.36", classes + "enabled/type", `["boolean","string","null"]`},
		{"vcluster@0.36", "properties/syncer", "null"},
	} {
		target, _ := catalog.ParseTarget(test.target)
		data, err := catalog.Schema(target, "")
		var value any
		if err == nil {
			err = json.Unmarshal(data, &value)
		}
		for step := range strings.SplitSeq(test.path, "/") {
			object, _ := value.(map[string]any)
			value = object[step]
		}
		if got, _ := json.Marshal(value); err != nil || string(got) != test.want {
			t.Errorf("%s %s is %s (%v), want %s", test.target, test.path, got, err, test.want)
		}
	}
}
