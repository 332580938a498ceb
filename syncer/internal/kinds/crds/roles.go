package crds

import (
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CoveredResource is the one that Roles cover. Contents and classes have no namespace, and stay with the administrator.
const CoveredResource = "volumesnapshots"

// Roles returns the ClusterRoles that add snapshots to the built-in view, edit and admin, with the verbs that those have
// on claims. Kubernetes includes view in edit, and edit in admin.
func Roles() []*rbacv1.ClusterRole {
	role := func(builtIn string, resources []string, verbs ...string) *rbacv1.ClusterRole {
		return &rbacv1.ClusterRole{
			TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
			ObjectMeta: metav1.ObjectMeta{
				Name: "volbridge:snapshots-" + builtIn, Labels: map[string]string{rbacv1.GroupName + "/aggregate-to-" + builtIn: "true"},
			},
			Rules: []rbacv1.PolicyRule{{APIGroups: []string{snapshotv1.GroupName}, Resources: resources, Verbs: verbs}},
		}
	}
	return []*rbacv1.ClusterRole{
		role("view", []string{CoveredResource, CoveredResource + "/status"}, "get", "list", "watch"),
		role("edit", []string{CoveredResource}, "create", "update", "patch", "delete", "deletecollection"),
	}
}
