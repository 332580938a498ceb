package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func dynamicClaim(s *stage) []step {
	claim := manifest.Claim(namespace, "data")
	var b lab.Binding
	return []step{
		s.say("The tenant creates a claim, and names no class."),
		s.create(claim),
		s.showBound(claim, &b, func() error {
			return want("the host's StorageClass", b.HostVolume.Spec.StorageClassName, lab.DefaultClass)
		}),
		func(ctx context.Context) error { return s.Tenant.Client.Delete(ctx, claim) },
		eventually(func(ctx context.Context) error { return s.CheckNothingLeft(ctx, b) }),
		s.say("The tenant deletes it. No claim, volume or disk is left on either side."),
	}
}

func staticVolume(s *stage) []step {
	class := manifest.StaticClass("msr-sc")
	volume := manifest.HostPathVolume("msr-volume", class.Name, manifest.AllowedPath)
	claim := manifest.Claim(namespace, "msr-claim", manifest.Naming(volume))
	hostVolume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: s.PrivateName(volume.Name)}}
	var b lab.Binding
	return []step{
		s.say("The tenant applies class msr-sc, hostPath volume msr-volume and a claim. By default that is not allowed."),
		s.create(class, volume, claim),
		s.showWarning(claim, "sync.toHost.persistentVolumes"),
		func(ctx context.Context) error { return s.Host.CheckGone(ctx, hostVolume) },
		s.say("The admin turns volume and class sync on, and allows " + manifest.AllowedPath + "."),
		s.restart(manifest.VolumeSyncSettings),
		s.showBound(claim, &b, func() error { return want("the host's PV", b.HostVolume.Name, hostVolume.Name) }),
	}
}

func failingNode(s *stage) []step {
	const goodNode = "node-b"
	claim := manifest.Claim(namespace, "cache", manifest.OfClass(lab.LocalClass))
	var b lab.Binding
	return []step{
		s.say("A WaitForFirstConsumer claim is scheduled to " + provisioner.NodeWithoutPath + "."),
		s.create(claim),
		s.edit(claim, manifest.OnNode(provisioner.NodeWithoutPath)),
		s.showWarning(claim, provisioner.NoPathMessage),
		s.clusterCommand("explain pvc/cache -n "+namespace, "HostProvisionerFailed", "<- stuck here", provisioner.NodeWithoutPath),
		s.say("It is scheduled to " + goodNode + " instead."),
		s.edit(claim, manifest.OnNode(goodNode)),
		s.showBound(claim, &b, func() error { return want("the volume's node", nodeOf(b.Volume), goodNode) }),
	}
}

func growingClaim(s *stage) []step {
	const file, text = "orders.txt", "42 orders"
	class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: lab.DefaultClass}}
	claim := manifest.Claim(namespace, "db", manifest.OfClass(class.Name))
	var before, after lab.Binding
	return []step{
		// The tenant allows a resize only on a class that it has.
		eventually(func(ctx context.Context) error { return s.Tenant.Refresh(ctx, class) }),
		s.say("A 1Gi claim is Bound, and " + file + " is written to its disk."),
		s.create(claim),
		s.showBound(claim, &before),
		func(context.Context) error { return s.Host.Disks.WriteFile(before.HostVolume.Name, file, text) },
		s.say("The tenant asks for 2Gi."),
		s.edit(claim, manifest.OfSize("2Gi")),
		s.showBound(claim, &after, func() error { return want("the capacity", after.Claim.Status.Capacity.Storage().String(), "2Gi") }),
		s.sameDisk(&before, &after, file, text),
	}
}

func wrongLayout(s *stage) []step {
	const (
		file   = "values.yaml"
		values = "sync:\n  toHost:\n    persistentVolumes:\n      enabled: true\n"
		policy = "apiVersion: volbridge/v1\npolicy: {allowedHostPaths: [" + manifest.AllowedPath + "]}\n"
		lint   = "lint " + file + " --for vcluster@0.19.5"
	)
	volume := manifest.HostPathVolume("reports", "manual", manifest.AllowedPath+"/reports")
	claim := manifest.Claim(namespace, "reports", manifest.Fitting(volume))
	var b lab.Binding
	return []step{
		s.say("This " + file + " is meant to turn volume sync on. vCluster 0.19.5 would ignore it without a word."),
		s.writeFile(file, values),
		s.command(lint, 1, "sync.persistentvolumes.enabled"),
		s.command("migrate "+file+" --to vcluster@0.19.5 --diff --write", 0, "+  persistentvolumes:"),
		s.command(lint, 0),
		s.say("The syncer starts with that very file, and a second that allows " + manifest.AllowedPath + ". The tenant applies a volume and a claim."),
		s.restart(policy, "--config", filepath.Join(s.dir, file)),
		s.create(volume, claim),
		s.showBound(claim, &b, func() error { return want("the host's PV", b.HostVolume.Name, s.PrivateName(volume.Name)) }),
	}
}

func lostDatastore(s *stage) []step {
	const file, text = "ledger.txt", "paid in full"
	claim := manifest.Claim(namespace, "ledger")
	var before, after lab.Binding
	return []step{
		s.restart(manifest.VolumeSyncSettings),
		s.say("A claim is Bound, and " + file + " is written to its disk."),
		s.create(claim),
		s.showBound(claim, &before),
		func(context.Context) error { return s.Host.Disks.WriteFile(before.HostVolume.Name, file, text) },
		s.say("The tenant's etcd is lost, and it comes back empty under the running syncer."),
		func(ctx context.Context) error { return s.Tenant.Wipe(ctx) },
		s.clusterCommand("status pvc", "pvc/ledger", "Orphan"),
		s.clusterCommand("recover --yes", "Recovered"),
		s.clusterCommand("status pvc --wait --timeout "+patience.String(), "pvc/ledger", "5 settled"),
		s.showBound(claim, &after),
		s.sameDisk(&before, &after, file, text),
	}
}

func undeletedClaim(s *stage) []step {
	const file, text = "invoices.txt", "due in March"
	claim := manifest.Claim(namespace, "invoices")
	var before, after lab.Binding
	return []step{
		s.say("The admin sets policy.keepDeleted.for to 72h. A PVC is Bound, and " + file + " is written to its disk."),
		s.restart(manifest.KeepingSettings("72h")),
		s.create(claim),
		s.showBound(claim, &before),
		func(context.Context) error { return s.Host.Disks.WriteFile(before.HostVolume.Name, file, text) },
		s.say("Someone deletes the PVC. It goes as usual, but its disk does not."),
		func(ctx context.Context) error { return s.Tenant.Client.Delete(ctx, claim) },
		eventually(func(ctx context.Context) error {
			return errors.Join(s.Tenant.CheckGone(ctx, claim), s.Host.CheckGone(ctx, before.HostClaim))
		}),
		s.clusterCommand("status pvc --wait", "pvc/invoices", "TIME LEFT"),
		s.clusterCommand("undelete pvc/invoices -n "+namespace+" --yes", "Undeleted"),
		s.showBound(claim, &after),
		s.sameDisk(&before, &after, file, text),
		s.say("The host's admin sees every virtual cluster at a glance."),
		s.hostCommand("tenants", "running"),
	}
}

func movedClaim(s *stage) []step {
	const file, text = "receipts.txt", "keep for ten years"
	claim := manifest.Claim(namespace, "receipts")
	var before, after lab.Binding
	return []step{
		s.say("A PVC is Bound, and " + file + " is written to its disk. It belongs in another namespace."),
		s.create(claim),
		s.showBound(claim, &before),
		func(context.Context) error { return s.Host.Disks.WriteFile(before.HostVolume.Name, file, text) },
		s.clusterCommand("move pvc/receipts -n "+namespace+" --to-namespace billing --as archive --yes", "Moved"),
		s.showBound(manifest.Claim("billing", "archive"), &after),
		s.sameDisk(&before, &after, file, text),
	}
}

func deletedVirtualCluster(s *stage) []step {
	const file, text = "customers.txt", "Ada, Grace"
	claim := manifest.Claim(namespace, "customers")
	var before, after lab.Binding
	var controller *lab.Controller
	return []step{
		s.say("The admin installs the host controller. A PVC is Bound, and " + file + " is written to its disk."),
		func(ctx context.Context) (err error) {
			if controller, err = s.NewController(ctx); err != nil {
				return err
			}
			return controller.Start(ctx)
		},
		s.restart(manifest.VolumeSyncSettings),
		s.create(claim),
		s.showBound(claim, &before),
		func(ctx context.Context) error {
			return errors.Join(s.Host.Disks.WriteFile(before.HostVolume.Name, file, text), s.AwaitHeld(ctx, patience))
		},
		s.say("Someone runs `vcluster delete`, which deletes the host namespace. The virtual cluster is created again, empty."),
		s.DeleteVirtualCluster,
		s.restart(manifest.VolumeSyncSettings),
		s.clusterCommand("recover --yes", "PVC shop/customers", "Recovered"),
		s.showBound(claim, &after),
		s.sameDisk(&before, &after, file, text),
		func(ctx context.Context) error { return errors.Join(controller.Stop(ctx), controller.Check()) },
	}
}

func want[T comparable](what string, got, wanted T) error {
	if got != wanted {
		return fmt.Errorf("%s is %v, not %v", what, got, wanted)
	}
	return nil
}
