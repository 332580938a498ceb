package plan

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// wholeObject is the path of the one field that a Create changes.
const wholeObject = "the object"

// Fields holds an object's values by their paths, both as in view.Override.
type Fields map[string]string

// FieldsOf returns the fields of an object that the write could set.
func (w Write) FieldsOf(obj client.Object) Fields {
	fields := Fields{}
	if obj == nil {
		return fields
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // It is plain data.
	if w.Verb == ChangeStatus {
		fields.add("status", content["status"])
		return fields
	}
	for name, value := range content {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, name) {
			fields.add(name, value)
		}
	}
	for name, values := range map[string]map[string]string{"labels": obj.GetLabels(), "annotations": obj.GetAnnotations()} {
		for key, value := range values {
			fields.add("metadata."+name+"["+key+"]", value)
		}
	}
	for _, name := range obj.GetFinalizers() {
		fields["metadata.finalizers["+name+"]"] = "present"
	}
	for _, owner := range obj.GetOwnerReferences() {
		fields["metadata.ownerReferences["+string(owner.UID)+"]"] = "present"
	}
	return fields
}

func (f Fields) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, inner := range value {
			f.add(path+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			f.add(fmt.Sprintf("%s[%d]", path, i), inner)
		}
	default:
		f[path] = fmt.Sprintf("%#v", value)
	}
}

// Changes returns each field that the write changes, with what it was as Got.
func (w Write) Changes() (changes []view.Override) {
	before, after := w.FieldsOf(w.Before), w.FieldsOf(w.After)
	switch w.Verb {
	case Create:
		return []view.Override{{Path: wholeObject, Sent: fmt.Sprintf("digest %.4x", sha256.Sum256(fmt.Append(nil, after)))}}
	case Delete:
		return nil
	default:
		return Differences(after, before)
	}
}

// Differences returns the fields in which got is not as sent, in order of path.
func Differences(sent, got Fields) (found []view.Override) {
	both := maps.Clone(sent)
	maps.Copy(both, got)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if sent[path] != got[path] {
			found = append(found, view.Override{Path: path, Sent: sent[path], Got: got[path]})
		}
	}
	return found
}

// Futile returns the overrides that the write would only meet again. It returns none if the write has anything
// else to bring. Our own annotations do not count as that: they only keep the books of the rest.
func (w Write) Futile(overrides []view.Override) (met []view.Override) {
	if len(overrides) == 0 {
		return nil
	}
	for _, change := range w.Changes() {
		i := slices.IndexFunc(overrides, func(o view.Override) bool { return o.Path == change.Path && o.Sent == change.Sent })
		if i >= 0 {
			met = append(met, overrides[i])
		} else if w.Verb != ChangeStatus && !strings.HasPrefix(change.Path, "metadata.annotations[volbridge.io/") {
			return nil
		}
	}
	return met
}
