package e2e

import (
	"context"
	"errors"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

func snapshotRoles() []client.Object {
	return []client.Object{
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "volbridge:snapshots-edit"}},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "volbridge:snapshots-view"}},
	}
}

// The syncer has installed the CRDs, and runs.
func builtInRolesCoverSnapshots(w *world) {
	read := []string{"get", "list", "watch"}
	write := []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	covered := func(ctx context.Context) error {
		return errors.Join(
			w.tenant.aggregates(ctx, "view", map[string][]string{"volumesnapshots": read, "volumesnapshots/status": read}),
			w.tenant.aggregates(ctx, "edit", map[string][]string{"volumesnapshots": write, "volumesnapshots/status": read}),
			w.tenant.aggregates(ctx, "admin", map[string][]string{"volumesnapshots": write, "volumesnapshots/status": read}),
		)
	}
	w.await(covered)

	// An earlier release left the CRDs alone.
	w.stop()
	w.discard(snapshotRoles()[1])
	isOther := func(r lab.Request) bool { return r.Resource != "clusterroles" }
	before := len(slices.DeleteFunc(w.writes().tenant, isOther))
	w.startWith(settingsFile(optionalCatalogues))
	w.await(covered)
	w.holds(func(context.Context) error {
		return same("at most the missing role was written", len(slices.DeleteFunc(w.writes().tenant, isOther)) <= before+1, true)
	})
}

// aggregates checks a built-in role's verbs on each snapshot resource. It follows the aggregation rules itself,
// as the lab does not run the controller that would.
func (s side) aggregates(ctx context.Context, name string, want map[string][]string) error {
	got := map[string][]string{}
	queue := []rbacv1.ClusterRole{{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	if err := s.Refresh(ctx, &queue[0]); err != nil {
		return err
	}
	for ; len(queue) > 0; queue = queue[1:] {
		role := queue[0]
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				if slices.Contains(rule.APIGroups, snapshotv1.GroupName) {
					got[resource] = slices.Compact(slices.Sorted(slices.Values(append(got[resource], rule.Verbs...))))
				}
			}
		}
		if role.AggregationRule != nil {
			var parts rbacv1.ClusterRoleList
			if err := s.Client.List(ctx, &parts, client.MatchingLabels(role.AggregationRule.ClusterRoleSelectors[0].MatchLabels)); err != nil {
				return err
			}
			queue = append(queue, parts.Items...)
		}
	}
	return same("what "+name+" allows", got, want)
}
