package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	singleCount     = 30
	burstCount      = 1000
	neighbourCount  = 10000
	idleObservation = 20 * time.Second
)

type bench struct {
	syncer *lab.Syncer
	// settings and flags are the syncer's.
	settings   string
	flags      []string
	controller *lab.Controller
	// small is a second tenant, with a few claims.
	small *lab.Syncer
	// ownClaimCPU is what the syncer spent on each claim of a burst.
	ownClaimCPU time.Duration
	figures     []figure
}

func (b *bench) record(name string, value, target float64, detail string, args ...any) {
	f := figure{Name: name, Value: value, Target: target, Detail: fmt.Sprintf(detail, args...)}
	fmt.Fprintf(os.Stderr, "%s: %.2f (%s)\n", f.Name, f.Value, f.Detail)
	b.figures = append(b.figures, f)
}

func (b *bench) start(ctx context.Context) error {
	if err := errors.Join(b.syncer.Host.Create(ctx, manifest.Namespace(namespace)), b.syncer.Tenant.Create(ctx, manifest.Namespace(namespace))); err != nil {
		return err
	}
	if err := b.syncer.Start(ctx, b.settings, b.flags...); err != nil {
		return err
	}
	_, err := bind(ctx, b.syncer.Tenant, "warm", 3)
	return err
}

// startAsSidecar is start with default settings, and with the webhook that a vCluster's syncer has.
func (b *bench) startAsSidecar(ctx context.Context) error {
	const admissionDelay = 2 * time.Second // An API server takes a moment to obey a new webhook.
	b.flags = []string{"--admission-addr", "127.0.0.1:0"}
	if err := b.startWithDefaults(ctx); err != nil {
		return err
	}
	return rest(ctx, admissionDelay)
}

// turnVolumeSyncOn takes effect at the next restart.
func (b *bench) turnVolumeSyncOn(context.Context) error {
	b.settings = manifest.VolumeSyncSettings
	return nil
}

// restartSyncer returns once the new process has bound a claim, and how long that claim took.
func (b *bench) restartSyncer(ctx context.Context, claim string) (time.Duration, error) {
	if err := errors.Join(b.syncer.Stop(ctx), b.syncer.Start(ctx, b.settings, b.flags...)); err != nil {
		return 0, err
	}
	return bind(ctx, b.syncer.Tenant, claim, 1)
}

// requests returns all that the syncer has asked of both clusters.
func (b *bench) requests(keep func(lab.Request) bool) (int, error) {
	tenant, tenantErr := b.syncer.Tenant.Requests(b.syncer.TenantIdentity.User)
	host, hostErr := b.syncer.Host.Requests(b.syncer.HostIdentity.User)
	return len(slices.DeleteFunc(append(tenant, host...), func(r lab.Request) bool { return !keep(r) })), errors.Join(tenantErr, hostErr)
}

// spent is what the syncer used during some work.
type spent struct {
	wall, cpu        time.Duration
	writes, requests int
	peakMiB          float64
}

func (b *bench) measure(work func() (time.Duration, error)) (spent, error) {
	now := func() (spent, error) {
		usage, usageErr := b.syncer.Usage()
		writes, writesErr := b.requests(lab.Request.IsSyncWrite)
		requests, requestsErr := b.requests(func(r lab.Request) bool { return r.Verb != "watch" && r.Resource != "leases" })
		return spent{cpu: usage.CPU, writes: writes, requests: requests, peakMiB: mebibytes(usage.PeakBytes)}, errors.Join(usageErr, writesErr, requestsErr)
	}
	before, err := now()
	if err != nil {
		return spent{}, err
	}
	wall, err := work()
	if err != nil {
		return spent{}, err
	}
	after, err := now()
	return spent{wall, after.cpu - before.cpu, after.writes - before.writes, after.requests - before.requests, after.peakMiB}, err
}

// singles alternates between the two ways, so that both meet the same conditions.
func (b *bench) singles(ctx context.Context) error {
	var times [2][]time.Duration
	for i := range singleCount {
		for way, plane := range []*lab.Plane{b.syncer.Host.Plane, b.syncer.Tenant} {
			took, err := bind(ctx, plane, fmt.Sprint("single", i), 1)
			if err != nil {
				return err
			}
			times[way] = append(times[way], took)
		}
	}
	direct, synced := median(times[0]), median(times[1])
	b.record("One claim to Bound, median, over direct", synced.Seconds()/direct.Seconds(), 1.6, "%s against %s", rounded(synced), rounded(direct))
	return b.printWriteTimes()
}

// printWriteTimes shows how much of a claim's time the tenant's API server spends on our writes.
func (b *bench) printWriteTimes() error {
	writes, err := b.syncer.Tenant.Writes(b.syncer.TenantIdentity.User)
	times := map[string][]time.Duration{}
	for _, write := range writes {
		if strings.HasPrefix(write.Resource, "persistentvolume") {
			times[write.Verb+" "+write.Resource] = append(times[write.Verb+" "+write.Resource], write.Took)
		}
	}
	for _, write := range slices.Sorted(maps.Keys(times)) {
		fmt.Fprintf(os.Stderr, "  %s in the tenant: %d times, median %s\n", write, len(times[write]), rounded(median(times[write])))
	}
	return err
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (b *bench) bursts(ctx context.Context) error {
	direct, err := bind(ctx, b.syncer.Host.Plane, "burst", burstCount)
	if err != nil {
		return err
	}
	synced, err := b.measure(func() (time.Duration, error) { return bind(ctx, b.syncer.Tenant, "burst", burstCount) })
	if err != nil {
		return err
	}
	b.ownClaimCPU = synced.cpu / burstCount
	b.record("1,000 claims to Bound, over direct", synced.wall.Seconds()/direct.Seconds(), 1.7, "%s against %s", rounded(synced.wall), rounded(direct))
	b.record("API writes a claim, events included", float64(synced.writes)/burstCount, 5, "%d writes, refused ones too", synced.writes)
	b.record("CPU a claim, over the direct burst's wall time a claim", synced.cpu.Seconds()/direct.Seconds(), 0.35, "%s a claim", rounded(synced.cpu/burstCount))
	b.record("Peak memory after 1,000 claims, MiB", synced.peakMiB, 52, "resident, the binary's own pages included")
	return nil
}

func (b *bench) idle(ctx context.Context) error {
	idle, err := b.measure(func() (time.Duration, error) { return idleObservation, rest(ctx, idleObservation) })
	b.record("Requests but watches, with nothing waiting", float64(idle.requests), 0, "in %s, with %s of CPU", idle.wall, idle.cpu)
	return err
}

// neighbours compares two fresh processes, one started before the host had others' volumes and one after.
func (b *bench) neighbours(ctx context.Context) error {
	peakAfterRestart := func(claim string) (float64, error) {
		if _, err := b.restartSyncer(ctx, claim); err != nil {
			return 0, err
		}
		usage, err := b.syncer.Usage()
		return mebibytes(usage.PeakBytes), err
	}
	before, err := peakAfterRestart("before")
	if err != nil {
		return err
	}
	if err := b.addNeighboursVolumes(ctx); err != nil {
		return err
	}
	after, err := peakAfterRestart("after")
	b.record("Peak memory added by 10,000 other tenants' volumes, MiB", after-before, 25, "%.0f against %.0f", after, before)
	return err
}

func (b *bench) addNeighboursVolumes(ctx context.Context) error {
	return createMany(ctx, b.syncer.Host.Plane, neighbourCount, func(i int) client.Object {
		name := fmt.Sprintf("pvc-%08d-5c1e-4b7a-9d42-0123456789ab", i)
		volume := manifest.CSIVolume(name, lab.RetainClass, "disks.example.com", "vol-"+strings.Repeat("0", 9)+name[4:12])
		volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: fmt.Sprint("team-", i%500), Name: fmt.Sprint("data-", i)}
		volume.Spec.CSI.VolumeAttributes = map[string]string{"storage.kubernetes.io/csiProvisionerIdentity": "1700000000000-8081-disks.example.com"}
		volume.Spec.NodeAffinity = provisioner.NodeAffinity(fmt.Sprint("node-", i%100))
		return volume
	})
}

func rest(ctx context.Context, period time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(period):
		return nil
	}
}

func rounded(d time.Duration) time.Duration {
	if d > time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(100 * time.Microsecond)
}
