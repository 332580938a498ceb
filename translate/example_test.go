package translate_test

import (
	"fmt"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/translate"
)

func ExampleTranslator_HostClaim() {
	dev := translate.NewTranslator(translate.Tenant{Name: "dev", HostNamespace: "team-a", Naming: config.NamingVCluster})
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: "data", Labels: map[string]string{"app": "db", "app.kubernetes.io/managed-by": "Helm"},
	}}

	host := dev.HostClaim(claim, translate.Placement{Class: new("fast")})
	fmt.Println(host.Namespace, host.Name, *host.Spec.StorageClassName, host.Labels)

	// The host claim alone is enough to make the tenant's again, with the label that was withheld.
	again := dev.RecordOf(host).TenantClaim(host)
	fmt.Println(again.Namespace, again.Name, again.Labels)
	// Output:
	// team-a data-x-shop-x-dev fast map[app:db vcluster.loft.sh/managed-by:dev volbridge.io/namespace:shop volbridge.io/tenant:team-a-x-dev]
	// shop data map[app:db app.kubernetes.io/managed-by:Helm]
}

func ExampleTranslator_HostVolume() {
	dev := translate.NewTranslator(translate.Tenant{Name: "dev", HostNamespace: "team-a", Naming: config.NamingVCluster})
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "logs"}}
	volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{
		Driver: "disks.example.com", VolumeHandle: "disk-1", NodeStageSecretRef: &corev1.SecretReference{Namespace: "ops", Name: "key"},
	}

	fmt.Println(translate.CheckVolume(config.Policy{}, volume))
	if host, err := dev.HostVolume(volume, ""); err == nil {
		fmt.Println(host.Name, host.Spec.CSI.NodeStageSecretRef.Name, translate.IsReservation(host.Spec.ClaimRef))
	}
	// Output:
	// Virtual clusters may not create PVs with the driver "disks.example.com". Add it to policy.allowedDrivers.
	// vcluster-logs-x-team-a-x-dev key-x-ops-x-dev true
}

func ExampleTranslator_HostClass() {
	dev := translate.NewTranslator(translate.Tenant{Name: "dev", HostNamespace: "team-a", Naming: config.NamingVCluster})
	class := &storagev1.StorageClass{Provisioner: "disks.example.com"}
	class.Name, class.Annotations = "gold", map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}

	if host, err := dev.HostClass(class); err == nil {
		fmt.Println(host.Name, translate.IsDefaultClass(host), translate.IsDefaultClass(dev.RecordOf(host).TenantClass(host)))
	}
	// Output: vcluster-gold-x-team-a-x-dev false true
}

func ExampleTranslator_HostSnapshot() {
	dev := translate.NewTranslator(translate.Tenant{Name: "dev", HostNamespace: "team-a", Naming: config.NamingVCluster})
	snapshot := &snapshotv1.VolumeSnapshot{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "nightly"}}
	snapshot.Spec.Source.PersistentVolumeClaimName = new("data")

	host := dev.HostSnapshot(snapshot, nil, "")
	owner, record := translate.OwnerOf(host, config.NamingVCluster)
	fmt.Println(host.Name, *host.Spec.Source.PersistentVolumeClaimName, owner.Name, record.Key())
	// Output: nightly-x-shop-x-dev data-x-shop-x-dev dev shop/nightly
}
