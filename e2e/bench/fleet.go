package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	realSyncers   = 20
	listedTenants = 200
	claimsEach    = 50
)

// manySyncers compares the host alone with the host under real tenants, each with a control plane and a syncer.
func (b *bench) manySyncers(ctx context.Context) error {
	if err := b.syncer.Stop(ctx); err != nil {
		return err
	}
	restingAlone, restErr := b.restingLoad(ctx)
	busyAlone, busyErr := b.neighboursLoad(ctx, "alone")
	if err := errors.Join(restErr, busyErr); err != nil {
		return err
	}
	syncers := make([]*lab.Syncer, realSyncers)
	for i := range syncers {
		var err error
		if syncers[i], err = b.startSmall(ctx, fmt.Sprintf("small-%02d", i)); err != nil {
			return err
		}
	}
	resting, restErr := b.restingLoad(ctx, syncers...)
	busy, busyErr := b.neighboursLoad(ctx, "beside", syncers...)
	if err := errors.Join(restErr, busyErr); err != nil {
		return err
	}
	b.record("Host writes a minute for each of 20 tenants, at rest", float64(resting.writes)/realSyncers, 6, "of %d requests in all", resting.requests)
	b.record("Host API server CPU for each, ms a minute", float64((resting.apiServerCPU-restingAlone.apiServerCPU).Milliseconds())/realSyncers, 100,
		"%s against %s with none; the syncers used %s", resting.apiServerCPU, restingAlone.apiServerCPU, resting.cpu)
	b.record("Host API server CPU for 1,000 claims beside them, over that alone", busy.apiServerCPU.Seconds()/busyAlone.apiServerCPU.Seconds(), 1.2,
		"%s against %s; the syncers used %s, and each read %d KiB", busy.apiServerCPU, busyAlone.apiServerCPU, busy.cpu, busy.readBytes/realSyncers>>10)
	b.record("Peak memory of each syncer, MiB", float64(busy.peakBytes)/realSyncers/(1<<20), 48, "resident, the binary's own pages included")

	b.small = syncers[0]
	var errs []error
	for _, s := range syncers {
		errs = append(errs, s.Stop(ctx), s.Check(), s.Tenant.Close())
	}
	return errors.Join(errs...)
}

// copyTenants fills the host with copies of what a real tenant has there, numbered from first up to end.
func (b *bench) copyTenants(ctx context.Context, first, end, claims int) error {
	host := b.syncer.Host
	claim := b.small.HostClaim(manifest.Claim(namespace, "few-0"))
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: b.small.HostNamespace, Name: "volbridge-" + b.small.Name}}
	if err := errors.Join(host.Refresh(ctx, claim), host.Refresh(ctx, lease)); err != nil {
		return err
	}
	claim.Spec.VolumeName = ""
	delete(claim.Annotations, "pv.kubernetes.io/bind-completed")
	for i := first; i < end; i++ {
		name := fmt.Sprintf("copy-%03d", i)
		if err := host.Create(ctx, manifest.Namespace(name), renamed(lease, &coordinationv1.Lease{}, b.small.Name, name)); err != nil {
			return err
		}
		err := createMany(ctx, host.Plane, claims, func(j int) client.Object {
			return renamed(claim, &corev1.PersistentVolumeClaim{}, b.small.Name, name, "few-0", fmt.Sprint("data-", j))
		})
		if err == nil {
			err = b.awaitAllBound(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// manyTenants times the command that lists them.
func (b *bench) manyTenants(ctx context.Context) error {
	if err := b.copyTenants(ctx, 0, listedTenants, claimsEach); err != nil {
		return err
	}
	var output []byte
	took, err := medianOf(func() (err error) {
		output, err = exec.CommandContext(ctx, b.syncer.Binary, "tenants", "--kubeconfig", b.syncer.Host.Admin.Kubeconfig).CombinedOutput()
		return err
	})
	if rows := bytes.Count(output, []byte("\ncopy-")); err != nil || rows != listedTenants {
		return errors.Join(err, fmt.Errorf("it lists %d of the tenants:\n%s", rows, output))
	}
	b.record("volbridge tenants, 200 with 10,000 claims, seconds", took.Seconds(), 2, "%s", strings.TrimSpace(lab.LastLines(string(output), 1)))
	return nil
}

// renamed fills fresh with the original, in which each old string is replaced by the one after it.
func renamed(original, fresh client.Object, oldNew ...string) client.Object {
	text, _ := json.Marshal(original) // It is plain data.
	_ = json.Unmarshal([]byte(strings.NewReplacer(oldNew...).Replace(string(text))), fresh)
	fresh.SetResourceVersion("")
	fresh.SetUID("")
	return fresh
}

func (b *bench) awaitAllBound(ctx context.Context, namespace string) error {
	return lab.Eventually(ctx, burstTimeout, func(ctx context.Context) error {
		var claims corev1.PersistentVolumeClaimList
		err := b.syncer.Host.Client.List(ctx, &claims, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		for _, claim := range claims.Items {
			if claim.Status.Phase != corev1.ClaimBound {
				return fmt.Errorf("claim %s/%s is %s", namespace, claim.Name, claim.Status.Phase)
			}
		}
		return err
	})
}
