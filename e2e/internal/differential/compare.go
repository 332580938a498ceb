package differential

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Compare returns each field in which the tenant differs from the plain cluster, unless Allowed lists it.
func Compare(plain, tenant State, namespace string) error {
	for _, s := range []*State{&plain, &tenant} {
		s.Classes = maps.Clone(s.Classes)
		maps.DeleteFunc(s.Classes, func(name string, _ *storagev1.StorageClass) bool { return !strings.HasSuffix(name, namespace) })
	}
	return errors.Join(
		compare(claimKind, plain.Claims, tenant.Claims, (*corev1.PersistentVolumeClaim).DeepCopy),
		compare(volumeKind, plain.resolved(), tenant.resolved(), (*corev1.PersistentVolume).DeepCopy),
		compare(classKind, plain.Classes, tenant.Classes, (*storagev1.StorageClass).DeepCopy),
		compare("Pod", plain.Pods, tenant.Pods, placementOf),
		compare("VolumeSnapshot", plain.Snapshots, tenant.Snapshots, outcomeOf),
	)
}

// resolved returns the volumes with each claimRef's UID replaced by what it means.
func (s State) resolved() map[string]*corev1.PersistentVolume {
	volumes := map[string]*corev1.PersistentVolume{}
	for name, volume := range s.Volumes {
		volumes[name] = volume.DeepCopy()
		if ref := volumes[name].Spec.ClaimRef; ref != nil && ref.UID != "" {
			if claim := s.Claims[ref.Name]; claim != nil && claim.UID == ref.UID {
				ref.UID = "that of the claim"
			} else {
				ref.UID = "that of an earlier claim"
			}
		}
	}
	return volumes
}

func placementOf(pod *corev1.Pod) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{NodeName: pod.Spec.NodeName}}
}

func compare[T client.Object](kind string, plain, tenant map[string]T, readable func(T) T) error {
	var errs []error
	for _, name := range sets.List(sets.KeySet(plain).Union(sets.KeySet(tenant))) {
		onPlain, isOnPlain := plain[name]
		inTenant, isInTenant := tenant[name]
		if isOnPlain != isInTenant {
			errs = append(errs, fmt.Errorf("%s %s: on the plain cluster: %t; in the tenant: %t", kind, name, isOnPlain, isInTenant))
			continue
		}
		want, errPlain := fieldsOf(readable(onPlain))
		got, errTenant := fieldsOf(readable(inTenant))
		errs = append(errs, errPlain, errTenant)
		for _, path := range sets.List(sets.KeySet(want).Union(sets.KeySet(got))) {
			if want[path] != got[path] && !isAllowed(kind, onPlain, path) {
				errs = append(errs, fmt.Errorf("%s %s: %s is %q on the plain cluster, and %q in the tenant", kind, name, path, want[path], got[path]))
			}
		}
	}
	return errors.Join(errs...)
}

// fieldsOf returns an object's values by path, less those that no two clusters share.
func fieldsOf(obj client.Object) (map[string]string, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	fields := map[string]string{}
	flatten(fields, "", content)
	maps.DeleteFunc(fields, func(path, _ string) bool {
		return path == "metadata.uid" || strings.HasPrefix(path, "metadata.managedFields") ||
			slices.ContainsFunc([]string{".resourceVersion", "Time", "creationTimestamp"}, func(end string) bool { return strings.HasSuffix(path, end) })
	})
	if obj.GetDeletionTimestamp() != nil {
		fields["metadata.deletionTimestamp"] = "set"
	}
	return fields, err
}

// flatten names a list's items by what they are, where their order means nothing.
func flatten(fields map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			flatten(fields, strings.TrimPrefix(path+"."+key, "."), inner)
		}
	case []any:
		for i, item := range value {
			key := fmt.Sprint(i)
			if text, isText := item.(string); isText {
				key = text
			} else if object, isObject := item.(map[string]any); isObject && object["type"] != nil {
				key = fmt.Sprint(object["type"])
			}
			flatten(fields, path+"."+key, item)
		}
	default:
		fields[path] = fmt.Sprint(value)
	}
}
