package snapshot

import (
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	// controllerFinalizers are those of a snapshot controller. One in the tenant waits for the content, and so for us.
	// vCluster and backup tools also copy them to where no controller runs.
	controllerFinalizers = "snapshot.storage.kubernetes.io/"
	contentProtection    = controllerFinalizers + "volumesnapshotcontent-bound-protection"
	// vclusterFinalizer is on each content that vCluster has synced.
	vclusterFinalizer = "vcluster.loft.sh/physical-volumesnapshotcontent-gc"
)

// othersFinalizers returns an object's finalizers without ours, and those whose work we do.
func othersFinalizers(obj client.Object) []string {
	return slices.DeleteFunc(slices.Clone(obj.GetFinalizers()), func(name string) bool {
		return translate.IsSyncFinalizer(name) || name == vclusterFinalizer || strings.HasPrefix(name, controllerFinalizers)
	})
}

// letGo adds the write that leaves a tenant's object with only the finalizers of others.
func letGo(p plan.Plan, obj client.Object, why string) plan.Plan {
	free := obj.DeepCopyObject().(client.Object)
	free.SetFinalizers(othersFinalizers(obj))
	return p.Change(view.Tenant, obj, free, why)
}

// heldByOthers says which finalizers a snapshot's or a content's deletion waits for, if any.
func heldByOthers(obj client.Object, word string) plan.Verdict {
	others := othersFinalizers(obj)
	if len(others) == 0 {
		return plan.Verdict{}
	}
	return plan.Working.Because(plan.InUse, "The %s is not deleted until these finalizers have gone: %s.", word, strings.Join(others, ", ")).
		Mend("Look at the controllers that own them.")
}
