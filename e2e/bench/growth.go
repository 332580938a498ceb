package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	thousands = 10
	// promptly is the longest, in seconds, that one claim may take while the syncer has other work.
	promptly = 2
	// staticRequests is generous for a cost that is linear, and far below one that is not.
	staticRequests = 25
)

func (b *bench) staticPairs(ctx context.Context) error {
	const class = "static"
	volume := func(i int) *corev1.PersistentVolume {
		return manifest.HostPathVolume(fmt.Sprint("static-", i), class, fmt.Sprint(manifest.AllowedPath, "/", i))
	}
	matching, err := b.measure(func() (time.Duration, error) {
		if err := createMany(ctx, b.syncer.Tenant, burstCount, func(i int) client.Object { return volume(i) }); err != nil {
			return 0, err
		}
		return bind(ctx, b.syncer.Tenant, "static", burstCount, manifest.Fitting(volume(0)))
	})
	b.record("Requests for each of 1,000 static pairs", float64(matching.requests)/burstCount, staticRequests,
		"%d of them writes; %s of CPU a pair", matching.writes/burstCount, rounded(matching.cpu/burstCount))
	return err
}

// growth compares the first thousand dynamic claims with the thousand that brings the tenant to 10,000 claims.
func (b *bench) growth(ctx context.Context) error {
	var first, last spent
	for i := range thousands - 1 {
		var err error
		if last, err = b.measure(func() (time.Duration, error) {
			return bind(ctx, b.syncer.Tenant, fmt.Sprint("thousand", i), burstCount)
		}); err != nil {
			return err
		}
		if i == 0 {
			first = last
		}
	}
	b.record("CPU a claim at 10,000 claims, over that at 1,000", last.cpu.Seconds()/first.cpu.Seconds(), 1.3,
		"%s against %s; peak memory %.0f MiB", rounded(last.cpu/burstCount), rounded(first.cpu/burstCount), last.peakMiB)
	b.record("Writes a claim at 10,000 claims, over those at 1,000", float64(last.writes)/float64(first.writes), 1.3, "%d against %d", last.writes, first.writes)
	return nil
}

func (b *bench) restart(ctx context.Context) error {
	before, err := b.requests(lab.Request.IsSyncWrite)
	if err != nil {
		return err
	}
	took, err := b.restartSyncer(ctx, "resync")
	if err != nil {
		return err
	}
	b.record("One claim during a restart's resync, seconds", took.Seconds(), promptly, "from the moment the syncer is ready")
	// The first pass over every pair is over once the process rests.
	err = lab.Eventually(ctx, time.Minute, func(context.Context) error {
		resting, err := b.measure(func() (time.Duration, error) { time.Sleep(time.Second); return time.Second, nil })
		if err == nil && resting.cpu > 20*time.Millisecond {
			err = fmt.Errorf("the syncer still uses %s of CPU a second", resting.cpu)
		}
		return err
	})
	if err != nil {
		return err
	}
	const writesForTheClaim = 6
	after, err := b.requests(lab.Request.IsSyncWrite)
	b.record("Writes at a restart with 10,000 claims", float64(after-before-writesForTheClaim), 0, "besides the six for that claim")
	return err
}

func (b *bench) commands(ctx context.Context) error {
	for _, args := range [][]string{{"status"}, {"explain", "pvc/thousand0-0", "-n", namespace}} {
		start := time.Now()
		if _, err := b.syncer.Command(ctx, args...); err != nil {
			return err
		}
		b.record("volbridge "+args[0]+" at 10,000 claims, seconds", time.Since(start).Seconds(), 10, "the whole process")
	}
	return nil
}

// besideFailures has the host refuse a thousand claims for ever, by a quota on their class.
func (b *bench) besideFailures(ctx context.Context) error {
	none := corev1.ResourceList{lab.RetainClass + ".storageclass.storage.k8s.io/persistentvolumeclaims": manifest.Storage("0")[corev1.ResourceStorage]}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: b.syncer.HostNamespace, Name: "none"}, Spec: corev1.ResourceQuotaSpec{Hard: none}}
	if err := b.syncer.Host.Create(ctx, quota); err != nil {
		return err
	}
	isRefusal := func(r lab.Request) bool { return r.Code == 403 }
	err := createMany(ctx, b.syncer.Tenant, burstCount, func(i int) client.Object {
		return manifest.Claim(namespace, fmt.Sprint("refused-", i), manifest.OfClass(lab.RetainClass))
	})
	if err != nil {
		return err
	}
	err = lab.Eventually(ctx, burstTimeout, func(context.Context) error {
		refused, err := b.requests(isRefusal)
		if err == nil && refused < burstCount*3/2 {
			time.Sleep(time.Second) // Reading the audit logs is itself a load.
			err = fmt.Errorf("only %d refusals so far", refused)
		}
		return err
	})
	if err != nil {
		return err
	}
	took, err := bind(ctx, b.syncer.Tenant, "beside", 1)
	b.record("One claim beside 1,000 that keep failing, seconds", took.Seconds(), promptly, "the host refuses them by quota")
	return err
}
