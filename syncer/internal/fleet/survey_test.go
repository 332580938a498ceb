package fleet

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/translate"
)

func leaseOf(name, holder string, report *Report) coordinationv1.Lease {
	lease := coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: election.HostPrefix + name},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, LeaseDurationSeconds: new(int32(15)), RenewTime: new(metav1.NowMicro())},
	}
	if report != nil {
		report.Format = reportVersion
		lease.Annotations = map[string]string{election.ReportAnnotation: report.String()}
	}
	return lease
}

func TestSyncerStates(t *testing.T) {
	claim := translate.NewTranslator(translate.Tenant{Name: "dev", HostNamespace: "home"}).
		HostClaim(&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "data"}}, translate.Placement{})
	secrets := func(exists, isKnown bool) func(types.NamespacedName) (bool, bool) {
		return func(types.NamespacedName) (bool, bool) { return exists, isKnown }
	}
	named := &Report{Secret: "tenant/config"}
	for name, test := range map[string]struct {
		leases  []coordinationv1.Lease
		secrets func(types.NamespacedName) (bool, bool)
		want    SyncerState
	}{
		"held, by the first release":  {[]coordinationv1.Lease{leaseOf("dev", "pod", nil)}, secrets(false, true), Running},
		"given up":                    {[]coordinationv1.Lease{leaseOf("dev", "", named)}, secrets(true, true), Stopped},
		"its Secret has gone":         {[]coordinationv1.Lease{leaseOf("dev", "", named)}, secrets(false, true), Departed},
		"its Secret cannot be seen":   {[]coordinationv1.Lease{leaseOf("dev", "", named)}, secrets(false, false), Stopped},
		"it never told of its Secret": {[]coordinationv1.Lease{leaseOf("dev", "", &Report{})}, secrets(false, true), Stopped},
		"it may have no right to one": {nil, secrets(false, true), Unknown},
	} {
		got := Survey(Host{Leases: test.leases, Claims: each([]corev1.PersistentVolumeClaim{*claim}), Volumes: each[corev1.PersistentVolume](nil), Secrets: test.secrets}, time.Now())
		if len(got) != 1 || got[0].Syncer != test.want || got[0].Claims != 1 || (got[0].Orphans == 1) != (test.want == Departed) {
			t.Errorf("%s: got %+v, want one tenant that is %s", name, got, test.want)
		}
	}
}

func TestWhoseAnUnmarkedVolumeSeems(t *testing.T) {
	shortened := translate.Shorten(strings.Repeat("a", 40) + "-x-a-long-namespace-x-dev")
	for _, test := range []struct {
		claim       string
		known, want []string
	}{
		{"data-x-shop-x-dev", nil, []string{"dev"}},
		{"data-x-shop-x-dev", []string{"prod"}, []string{"dev"}},
		{"data-x-shop-x-b-x-dev", []string{"dev", "b-x-dev"}, []string{"b-x-dev"}},
		{shortened, []string{"dev"}, []string{"dev"}},
		{shortened, []string{"dev", "prod"}, []string{""}},
		{"data-dev-0", []string{"dev"}, nil},
	} {
		host := Host{Claims: each[corev1.PersistentVolumeClaim](nil), Volumes: each([]corev1.PersistentVolume{{
			Spec:   corev1.PersistentVolumeSpec{PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain, ClaimRef: translate.Identity{Namespace: "home", Name: test.claim, UID: "gone"}.ClaimRef()},
			Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeReleased},
		}})}
		for _, name := range test.known {
			host.Leases = append(host.Leases, leaseOf(name, "", nil))
		}
		var got []string
		for _, tenant := range Survey(host, time.Now()) {
			if tenant.Inferred > 0 {
				got = append(got, tenant.Name)
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s among %v (-want +got):\n%s", test.claim, test.known, diff)
		}
	}
}

func TestDifferences(t *testing.T) {
	spelt, changed := config.Default(), config.Default()
	spelt.Policy.AllowedDrivers, spelt.Sync.FromHost.VolumeSnapshotClasses.Mappings = []string{}, config.Mappings{ByName: map[string]string{}}
	changed.Policy.KeepDeleted.For, changed.Policy.AllowedDrivers = "1h", []string{"nfs"}
	if diff := cmp.Diff([][]string{nil, {"policy.allowedDrivers", "policy.keepDeleted.for"}}, [][]string{Differences(config.Default(), spelt), Differences(spelt, changed)}); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
