package chaos

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	// patience allows for Kubernetes' own controllers, which can take most of a minute to find a restarted API server.
	patience = 3 * time.Minute
	dataFile = "data.txt"
)

// Settle waits until both clusters are as the actions so far demand, then checks the file on every disk.
func (w *Workload) Settle(ctx context.Context) error {
	for _, c := range w.live {
		if err := w.awaitBound(ctx, c); err != nil {
			return fmt.Errorf("claim %s: %w", c.manifest.Name, err)
		}
	}
	for _, c := range w.deleted {
		if err := lab.Eventually(ctx, patience, func(ctx context.Context) error { return w.checkDeleted(ctx, c) }); err != nil {
			return fmt.Errorf("deleted claim %s: %w", c.manifest.Name, err)
		}
		if c.retain {
			w.retained = append(w.retained, c)
		}
		w.freeNames = append(w.freeNames, c.manifest.Name)
	}
	w.deleted = nil
	if err := lab.Eventually(ctx, patience, w.checkNoStrays); err != nil {
		return err
	}
	for _, c := range slices.Concat(w.live, w.retained) {
		if err := w.checkFile(c); err != nil {
			return fmt.Errorf("claim %s: %w", c.manifest.Name, err)
		}
		c.source = false
	}
	return w.syncer.Check()
}

func (w *Workload) awaitBound(ctx context.Context, c *claim) error {
	var now lab.Binding
	err := lab.Eventually(ctx, patience, func(ctx context.Context) (err error) {
		if now, err = w.syncer.ReadBinding(ctx, c.manifest); err != nil {
			return err
		}
		has, want := now.Claim.Status.Capacity.Storage(), c.manifest.Spec.Resources.Requests.Storage()
		if !has.Equal(*want) || len(manifest.Conditions(now.Claim)) > 0 {
			return fmt.Errorf("it has %s of %s, and the conditions %+v", has, want, now.Claim.Status.Conditions)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case c.binding == nil:
		c.binding = &now
		return w.writeFile(c)
	case now.HostClaim.UID != c.binding.HostClaim.UID || now.HostVolume.UID != c.binding.HostVolume.UID:
		return fmt.Errorf("it had host volume %s, and now has another host claim or volume, %s", c.binding.HostVolume.Name, now.HostVolume.Name)
	}
	return nil
}

// writeFile gives a new disk a file that no other has, once it has been found to hold what a new disk should.
func (w *Workload) writeFile(c *claim) error {
	if err := w.checkFile(c); err != nil || !c.hasDisk() {
		return err
	}
	c.file = string(c.binding.HostClaim.UID)
	return w.syncer.Host.Disks.WriteFile(c.binding.HostVolume.Name, dataFile, c.file)
}

func (w *Workload) checkFile(c *claim) error {
	if !c.hasDisk() {
		return nil
	}
	disk := c.binding.HostVolume.Name
	text, err := w.syncer.Host.Disks.ReadFile(disk, dataFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.file == "":
		return nil
	case err != nil:
		return fmt.Errorf("its data is lost: %w", err)
	case text != c.file:
		return fmt.Errorf("disk %s holds %q, not %q", disk, text, c.file)
	}
	w.FilesChecked++
	return nil
}

func (w *Workload) checkDeleted(ctx context.Context, c *claim) error {
	if c.binding != nil && !c.retain {
		return w.syncer.CheckNothingLeft(ctx, *c.binding)
	}
	err := errors.Join(w.syncer.Tenant.CheckGone(ctx, c.manifest), w.syncer.Host.CheckGone(ctx, w.syncer.HostClaim(c.manifest)))
	if c.volume != nil {
		return errors.Join(err, w.syncer.Tenant.CheckGone(ctx, c.volume))
	}
	return err
}

// checkNoStrays compares all that the host holds for the tenant with the model.
func (w *Workload) checkNoStrays(ctx context.Context) error {
	var claims corev1.PersistentVolumeClaimList
	var volumes corev1.PersistentVolumeList
	host := w.syncer.Host.Client
	if err := errors.Join(host.List(ctx, &claims, client.InNamespace(w.syncer.HostNamespace)), host.List(ctx, &volumes)); err != nil {
		return err
	}
	if len(claims.Items) != len(w.live) {
		return fmt.Errorf("the host has %d claims for the tenant's %d", len(claims.Items), len(w.live))
	}
	missing := map[string]bool{}
	for _, c := range slices.Concat(w.live, w.retained) {
		missing[c.binding.HostVolume.Name] = true
	}
	for _, volume := range volumes.Items {
		if ref := volume.Spec.ClaimRef; !missing[volume.Name] && ref != nil && ref.Namespace == w.syncer.HostNamespace {
			return fmt.Errorf("host volume %s, of claim %s, is left over", volume.Name, ref.Name)
		}
		delete(missing, volume.Name)
	}
	if len(missing) > 0 {
		return fmt.Errorf("host volumes %q are gone", slices.Sorted(maps.Keys(missing)))
	}
	return nil
}
