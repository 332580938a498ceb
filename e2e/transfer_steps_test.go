package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// route is the way from one virtual cluster to another, or to itself, for the host's administrator.
type route struct {
	*world
	to *world
	// The kubeconfigs that the command is given.
	onHost, inSource, inTarget lab.Identity
}

func (w *world) routeTo(to *world) route {
	return route{w, to, w.host.Admin, w.tenant.Admin, to.tenant.Admin}
}

// command runs in the source's namespace, unless the line has --all and no -n.
func (r route) command(line string) *exec.Cmd {
	flags := []string{"--host-kubeconfig", r.onHost.Kubeconfig, "--host-namespace", r.syncer.HostNamespace, "--name", r.syncer.Name, "--timeout", patience.String()}
	if r.inSource.Kubeconfig != "" {
		flags = append(flags, "--virtual-kubeconfig", r.inSource.Kubeconfig)
	}
	if r.to.syncer != r.syncer {
		flags = append(flags, "--to-host-namespace", r.to.syncer.HostNamespace, "--to-name", r.to.syncer.Name, "--to-virtual-kubeconfig", r.inTarget.Kubeconfig)
	}
	if !strings.Contains(line, "--all") {
		flags = append(flags, "-n", r.namespace)
	}
	if r.to.namespace != r.namespace {
		flags = append(flags, "--to-namespace", r.to.namespace)
	}
	return r.bareCommand(r.t.Context(), line, flags...)
}

func (r route) transfer(line string) answer {
	r.t.Helper()
	return r.answerOf(r.command(line))
}

// watched returns the route through proxies, which call a function after each write.
func (r route) watched(onWrite func()) route {
	r.t.Helper()
	through := func(s side) lab.Identity {
		user, err := s.AddAdmin(theSuite.uniqueName("admin"))
		r.must(err)
		proxy, err := s.StartProxy(user)
		r.must(err)
		proxy.OnWrite(onWrite)
		return proxy.Identity
	}
	r.onHost, r.inSource, r.inTarget = through(r.host), through(r.tenant), through(r.to.tenant)
	return r
}

// isRefused checks that a command says why it does nothing, and writes nothing.
func (r route) isRefused(line string, phrases ...string) {
	r.t.Helper()
	var writes atomic.Int64
	said := r.watched(func() { writes.Add(1) }).transfer(line + " --yes")
	r.must(errors.Join(said.says(1, phrases...), same("writes", writes.Load(), 0)))
}

// killAfterEachWrite runs a command again and again, and kills it at its first write, until one run has nothing to write.
func (r route) killAfterEachWrite(line string, check func()) (kills int) {
	r.t.Helper()
	var running atomic.Pointer[os.Process]
	r = r.watched(func() { _ = running.Load().Kill() }) // It may be dead already.
	for ; ; kills++ {
		var output strings.Builder
		cmd := r.command(line + " --yes")
		cmd.Stdout, cmd.Stderr = &output, &output
		r.must(cmd.Start())
		running.Store(cmd.Process)
		if err := cmd.Wait(); err == nil {
			return kills
		} else if cmd.ProcessState.Exited() || kills > 30 {
			r.t.Fatalf("after %d kills: %v\n%s", kills, err, &output)
		}
		check()
	}
}

// isSafe checks that a disk has its data and an owner, and that nothing but that owner's deletion could erase it.
func (w *world) isSafe(b lab.Binding) error {
	volume := b.HostVolume.DeepCopy()
	if err := errors.Join(w.host.Refresh(w.t.Context(), volume), w.hasData(b, b)(w.t.Context())); err != nil {
		return err
	}
	ref := volume.Spec.ClaimRef
	if ref != nil && ref.UID != "" {
		_, err := w.host.BoundVolume(w.t.Context(), manifest.Claim(ref.Namespace, ref.Name))
		if err == nil || volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimRetain {
			return err
		}
	}
	return errors.Join(
		same("it has a claimRef", ref != nil, true), same("it has a record", volume.Annotations[recordAnnotation] != "", true),
		same("its policy", volume.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain),
	)
}

// boundNow does not wait, since a command returns only once its targets are Bound.
func (w *world) boundNow(name string) lab.Binding {
	w.t.Helper()
	b, err := w.syncer.ReadBinding(w.t.Context(), manifest.Claim(w.namespace, name))
	w.must(err)
	return b
}

// hasCopyOf checks a new disk against the source's, which must be as it was.
func (r route) hasCopyOf(name string, origin lab.Binding) lab.Binding {
	r.t.Helper()
	b := r.to.boundNow(name)
	r.must(errors.Join(
		same("it is the source's disk", b.HostVolume.UID == origin.HostVolume.UID, false), r.hasData(b, origin)(r.t.Context()),
		r.intact(origin)(r.t.Context()), r.stillBound(origin)(r.t.Context()),
	))
	return b
}

// hasNoScaffolding checks that no copy has left a snapshot, or its data.
func (w *world) hasNoScaffolding(ctx context.Context) error {
	var contents snapshotv1.VolumeSnapshotContentList
	var snapshots snapshotv1.VolumeSnapshotList
	err := errors.Join(w.host.Client.List(ctx, &contents), w.host.Client.List(ctx, &snapshots, client.HasLabels{"volbridge.io/copy-for"}))
	stored, _ := os.ReadDir(w.disks.SnapshotPath("")) // There is none before the first snapshot.
	isCopys := func(content snapshotv1.VolumeSnapshotContent) bool {
		return strings.HasPrefix(content.Spec.VolumeSnapshotRef.Name, "volbridge-copy-")
	}
	return errors.Join(err, same("snapshots", len(snapshots.Items), 0), same("a content is left", slices.ContainsFunc(contents.Items, isCopys), false),
		same("snapshots on the storage", len(stored), len(contents.Items)))
}

// restoredAs brings the virtual cluster's datastore up under other names, as `vcluster create --restore` does.
func (w *world) restoredAs(name string) *world {
	w.t.Helper()
	ctx := w.t.Context()
	backup, err := w.tenant.BackUp(ctx)
	w.must(err)
	tenant, err := w.tenant.StartCopy(ctx, backup)
	w.must(err)
	w.t.Cleanup(func() { w.must(tenant.Close()) })
	restored := *w
	restored.tenant.Plane = tenant
	restored.syncer, err = theSuite.lab.NewSyncer(ctx, lab.SyncerOptions{
		Binary: theSuite.binary, Host: w.syncer.Host, Tenant: tenant, Name: name, HostNamespace: theSuite.uniqueName("home"),
	})
	w.must(err)
	restored.stopAtEnd(restored.syncer)
	return &restored
}

func withFlags(cmd *exec.Cmd, flags ...string) *exec.Cmd {
	cmd.Args = append(cmd.Args, flags...)
	return cmd
}
