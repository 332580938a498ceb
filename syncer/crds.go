package syncer

import (
	"context"
	"log/slog"
	"slices"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/crds"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// establishTimeout is how long a tenant may take to serve a new CRD. After that we go on without it, and keep looking.
const establishTimeout = 10 * time.Second

// rolesInterval is the time between attempts to install the roles that go with the CRDs.
const rolesInterval = 30 * time.Second

// installCRDs gives the tenant the CRDs that the settings need and it lacks. It reports whether it tried to.
func installCRDs(ctx context.Context, log *slog.Logger, clusters *cluster.Clusters) bool {
	env := clusters.Clone()
	isMissing := func(d *kind.Description) bool {
		return d.CRD != nil && env.Access[d.Kind()].Wanted && !env.Serves(view.Tenant, d.Kind())
	}
	if !slices.ContainsFunc(clusters.Kinds, isMissing) {
		return false
	}
	for _, d := range clusters.Kinds {
		if !isMissing(d) {
			continue
		}
		if err := clusters.Tenant.Install(ctx, d.CRD()); err != nil {
			log.Warn("a CRD could not be installed in the virtual cluster", "resource", d.Resource, "error", err)
			return true
		}
		log.Info("install the CRD", "side", view.Tenant.String(), "resource", d.Resource)
	}
	// What is still missing afterwards is logged with the other missing APIs.
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, establishTimeout, false, func(ctx context.Context) (bool, error) {
		return clusters.Tenant.Discover(ctx, env) == nil && !slices.ContainsFunc(clusters.Kinds, isMissing), nil
	})
	return true
}

// coverSnapshots lets the tenant's built-in roles use snapshots, if the CRD is one that we installed, now or in an earlier
// release. A failure must not keep claims from being served, so it is logged and tried again.
func coverSnapshots(ctx context.Context, log *slog.Logger, clusters *cluster.Clusters) {
	if !clusters.Access[snapshot.Kind].Wanted || !clusters.Serves(view.Tenant, snapshot.Kind) {
		return
	}
	_ = wait.PollUntilContextCancel(ctx, rolesInterval, true, func(ctx context.Context) (bool, error) { // It fails only when ctx ends.
		err := installRoles(ctx, log, clusters.Tenant.Dynamic)
		if err != nil && ctx.Err() == nil {
			log.Warn("the virtual cluster's view, edit and admin roles may not cover snapshots; trying again", "error", err)
		}
		return err == nil, nil
	})
}

// installRoles leaves a role that is there as it is, so that the tenant can narrow it.
func installRoles(ctx context.Context, log *slog.Logger, tenant dynamic.Interface) error {
	ctx, cancel := context.WithTimeout(ctx, rolesInterval)
	defer cancel()
	definitions := schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	crd, err := tenant.Resource(definitions).Get(ctx, crds.CoveredResource+"."+snapshotv1.GroupName, metav1.GetOptions{})
	isOurs := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == view.FieldManager }
	if err != nil || !slices.ContainsFunc(crd.GetManagedFields(), isOurs) {
		return client.IgnoreNotFound(err)
	}
	roles := tenant.Resource(rbacv1.SchemeGroupVersion.WithResource("clusterroles"))
	for _, role := range crds.Roles() {
		_, err := roles.Get(ctx, role.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			log.Info("let a built-in role cover snapshots", "verb", "create", "side", view.Tenant.String(), "kind", role.Kind, "name", role.Name)
			fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(role) // It is plain data.
			_, err = roles.Create(ctx, &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
