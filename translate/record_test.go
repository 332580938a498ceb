package translate

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

func claim(labels, annotations map[string]string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "data", UID: "uid-1", Labels: labels, Annotations: annotations}}
}

func vclustersClaim() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Namespace: "home", Name: "data-x-shop-x-vc",
		Labels: map[string]string{vclusterManagedBy: "vc", vclusterNamespace: "shop", "app": "db"},
		Annotations: map[string]string{
			vclusterObjectName: "data", vclusterObjectNamespace: "shop", vclusterObjectUID: "uid-1",
			vclusterManagedAnnotations: "mine", "mine": "1", "hosts-own": "1",
		},
		OwnerReferences: []metav1.OwnerReference{{Kind: "Service", Name: "vc"}},
	}}
}

func TestOwnershipIsReadFromTheHostObject(t *testing.T) {
	ours := func(change func(*corev1.PersistentVolumeClaim)) *corev1.PersistentVolumeClaim {
		host := tenant().HostClaim(claim(nil, nil), Placement{})
		change(host)
		return host
	}
	for name, test := range map[string]struct {
		host *corev1.PersistentVolumeClaim
		want bool
	}{
		"our record":            {ours(func(*corev1.PersistentVolumeClaim) {}), true},
		"vCluster's marks":      {vclustersClaim(), true},
		"our label alone":       {ours(func(c *corev1.PersistentVolumeClaim) { delete(c.Annotations, recordAnnotation) }), false},
		"copied to a new name":  {ours(func(c *corev1.PersistentVolumeClaim) { c.Name = "other" }), false},
		"copied to a namespace": {ours(func(c *corev1.PersistentVolumeClaim) { c.Namespace = "other" }), false},
		"a broken record":       {ours(func(c *corev1.PersistentVolumeClaim) { c.Annotations[recordAnnotation] = "{" }), false},
		"a later format": {ours(func(c *corev1.PersistentVolumeClaim) {
			c.Annotations[recordAnnotation] = `{"v":2,"tenant":"home/vc","namespace":"shop","name":"data","claim":{}}`
		}), false},
		"a record that a neighbour's vCluster copied": {ours(func(c *corev1.PersistentVolumeClaim) { c.Labels[vclusterManagedBy] = "neighbour" }), false},
		"a neighbour whose names come to ours": {
			NewTranslator(Tenant{Name: "shop-x-vc", HostNamespace: "home"}).HostClaim(&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "b"}}, Placement{}), false,
		},
	} {
		if got := tenant().RecordOf(test.host) != nil; got != test.want {
			t.Errorf("%s: ours is %t, want %t", name, got, test.want)
		}
	}
}

// These texts are on users' clusters. They must open in every later release.
func TestFirstFormatStillOpens(t *testing.T) {
	host := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: "data-x-shop-x-vc", Annotations: map[string]string{
		"volbridge.io/record": `{"v":1,"tenant":"home/vc","namespace":"shop","name":"data","uid":"uid-1","copied":{"labels":["app"]},` +
			`"withheld":{"annotations":{"meta.helm.sh/release-name":"db"}},"claim":{"resources":{"requests":{"storage":"1Gi"}}},` +
			`"revision":2,"inherited":true,"selectedNode":"n1","ephemeral":true,"retain":true,"kept":true,` +
			`"heldBy":{"namespace":"shop","name":"old","uid":"uid-0"},"moving":true}`,
	}}}
	want := &Record{
		Version: 1, Tenant: "home/vc", Identity: Identity{"shop", "data", "uid-1"},
		Copied:   Keys{Labels: []string{"app"}},
		Withheld: Metadata{Annotations: map[string]string{"meta.helm.sh/release-name": "db"}},
		Claim:    &corev1.PersistentVolumeClaimSpec{Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": resource.MustParse("1Gi")}}},
		Revision: 2, Inherited: true, SelectedNode: "n1", Ephemeral: true, Retain: true, Outlived: true,
		LastClaim: Identity{"shop", "old", "uid-0"}, Held: true,
	}
	if diff := cmp.Diff(want, tenant().RecordOf(host)); diff != "" {
		t.Errorf("the record (-want +got):\n%s", diff)
	}

	class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "gold", Annotations: map[string]string{"volbridge.io/offer": `{"v":1,"name":"gold","digest":"0"}`}}}
	if !IsOffer(class) {
		t.Error("the class is not taken for an offer")
	}
}

func TestRenamedCopyOfAnOfferIsTheUsers(t *testing.T) {
	renamed := Offer(StandInClass(), "gold", false, nil)
	renamed.Name = "my-gold"
	if IsOffer(renamed) {
		t.Error("a renamed class is an offer")
	}
}

func TestWhatCrosses(t *testing.T) {
	crossing := map[string]string{"app": "db", "example.com/Tier": "Gold", "helm.sh/chart": "db-1", "pv.beta.kubernetes.io/gid": "7"}
	withheld := map[string]string{
		"app.kubernetes.io/instance": "db", "app.kubernetes.io/managed-by": "Helm", "meta.helm.sh/release-name": "db", "release": "db",
		"argocd.argoproj.io/tracking-id": "x", "kustomize.toolkit.fluxcd.io/name": "x", "helm.toolkit.fluxcd.io/name": "x",
		"kubectl.kubernetes.io/last-applied-configuration": "{}", corev1.BetaStorageClassAnnotation: "gold", betaDefaultClassAnnotation: "true",
	}
	all := map[string]string{
		"pv.kubernetes.io/bind-completed": "yes", "volume.beta.kubernetes.io/storage-provisioner": "x",
		recordAnnotation: "forged", secretAnnotation + "0": "forged", vclusterManagedBy: "forged",
	}
	maps.Copy(all, crossing)
	maps.Copy(all, withheld)
	gotCrossing, gotWithheld := splitMap(all)
	if diff := cmp.Diff(crossing, gotCrossing) + cmp.Diff(withheld, gotWithheld); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMetadataComesBackFromTheHostAlone(t *testing.T) {
	metadata := rapid.MapOf(rapid.SampledFrom([]string{"app", "a.b/C", "release", "meta.helm.sh/release-name", "argocd.argoproj.io/x"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		host := tenant().HostClaim(claim(metadata.Draw(t, "labels"), metadata.Draw(t, "annotations")), Placement{})
		host.Labels["hosts-own"] = "stays"

		edited := claim(metadata.Draw(t, "later labels"), metadata.Draw(t, "later annotations"))
		record := tenant().RecordOf(host)
		record.Follow(host, edited)
		tenant().Store(host, *record)

		edited.UID = ""
		if diff := cmp.Diff(edited.ObjectMeta, tenant().RecordOf(host).tenantMeta(host), cmpopts.EquateEmpty()); diff != "" || host.Labels["hosts-own"] != "stays" {
			t.Fatalf("the host has %v; (-want +got):\n%s", host.Labels, diff)
		}
	})
}

func TestTakeoverCanBeTakenBack(t *testing.T) {
	host := vclustersClaim()
	tenant().Store(host, *tenant().RecordOf(host))
	record := tenant().RecordOf(host)
	if record.FromVCluster || !record.Inherited || len(host.OwnerReferences) > 0 || isMarkedByVCluster(host) {
		t.Fatalf("after the takeover, the record is %+v and the claim %+v", record, host.ObjectMeta)
	}
	if diff := cmp.Diff(map[string]string{"mine": "1"}, record.tenantMeta(host).Annotations); diff != "" {
		t.Errorf("the tenant's annotations (-want +got):\n%s", diff)
	}

	tenant().HandToVCluster(host, *record)
	for key, want := range vclustersClaim().Annotations {
		if host.Annotations[key] != want {
			t.Errorf("annotation %s is %q, want %q", key, host.Annotations[key], want)
		}
	}
	if diff := cmp.Diff(vclustersClaim().Labels, host.Labels); diff != "" || host.Annotations[recordAnnotation] != "" {
		t.Errorf("the record is %q; labels (-want +got):\n%s", host.Annotations[recordAnnotation], diff)
	}
}
