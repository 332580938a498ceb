package chaos

import (
	"context"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// action is one thing that a tenant does. It returns errNoSubject if it cannot be done now.
type action struct {
	name string
	do   func(context.Context) error
}

func (w *Workload) actions() []action {
	return []action{
		w.creation(),
		{"create static", w.createStatic},
		{"clone", w.clone},
		{"grow", w.grow},
		{"retain", w.retainAndDelete},
		w.deletion(),
		w.deletion(),
	}
}

func (w *Workload) creation() action {
	return action{"create", func(ctx context.Context) error {
		class := []string{lab.DefaultClass, lab.DefaultClass, lab.RetainClass, lab.LocalClass}[w.random.IntN(4)]
		c := &claim{manifest: manifest.Claim(w.namespace, w.nextName(), manifest.OfClass(class)), retain: class == lab.RetainClass}
		if class == lab.LocalClass {
			manifest.OnNode("node-a")(c.manifest)
		}
		return w.add(ctx, c)
	}}
}

func (w *Workload) createStatic(ctx context.Context) error {
	name := w.nextName()
	volume := manifest.HostPathVolume(name, "manual", path.Join(manifest.AllowedPath, w.syncer.Name, name))
	return w.add(ctx, &claim{manifest: manifest.Claim(w.namespace, name, manifest.Naming(volume)), volume: volume})
}

func (w *Workload) clone(ctx context.Context) error {
	source, err := w.pick(func(c *claim) bool { return c.hasDisk() && *c.manifest.Spec.StorageClassName == lab.DefaultClass })
	if err != nil {
		return err
	}
	source.source = true
	size := manifest.OfSize(source.manifest.Spec.Resources.Requests.Storage().String())
	clone := manifest.Claim(w.namespace, w.nextName(), manifest.OfClass(lab.DefaultClass), size, manifest.CloneOf(source.manifest.Name))
	return w.add(ctx, &claim{manifest: clone, file: source.file})
}

func (w *Workload) add(ctx context.Context, c *claim) error {
	w.live = append(w.live, c)
	return w.apply(ctx, c)
}

func (w *Workload) apply(ctx context.Context, c *claim) error {
	if c.volume != nil {
		if err := w.syncer.Tenant.Create(ctx, c.volume.DeepCopy()); err != nil {
			return err
		}
	}
	return w.syncer.Tenant.Create(ctx, c.manifest.DeepCopy())
}

func (w *Workload) grow(ctx context.Context) error {
	// Well below the size at which the lab's resizer fails.
	largest := resource.MustParse("50Gi")
	c, err := w.pick(func(c *claim) bool {
		return c.hasDisk() && !c.source && c.manifest.Spec.Resources.Requests.Storage().Cmp(largest) < 0
	})
	if err != nil {
		return err
	}
	size := c.manifest.Spec.Resources.Requests.Storage()
	size.Add(resource.MustParse("1Gi"))
	resize := manifest.OfSize(size.String())
	resize(c.manifest)
	current := c.manifest.DeepCopy()
	return w.syncer.Tenant.Edit(ctx, current, func() { resize(current) })
}

// retainAndDelete leaves the syncer no time between the two, and the disk must still be kept.
func (w *Workload) retainAndDelete(ctx context.Context) error {
	c, err := w.pick(func(c *claim) bool { return c.hasDisk() && !c.source && !c.retain })
	if err != nil {
		return err
	}
	c.retain = true
	volume := c.binding.Volume.DeepCopy()
	setRetain := func() { volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain }
	if err := w.syncer.Tenant.Edit(ctx, volume, setRetain); err != nil {
		return err
	}
	return w.remove(ctx, c)
}

func (w *Workload) deletion() action {
	return action{"delete", func(ctx context.Context) error {
		// A retained claim that is deleted on its way may or may not leave a disk.
		c, err := w.pick(func(c *claim) bool { return !c.source && (c.binding != nil || !c.retain) })
		if err != nil {
			return err
		}
		return w.remove(ctx, c)
	}}
}

func (w *Workload) remove(ctx context.Context, c *claim) error {
	w.live = slices.DeleteFunc(w.live, func(other *claim) bool { return other == c })
	w.deleted = append(w.deleted, c)
	if err := w.syncer.Tenant.Client.Delete(ctx, c.manifest.DeepCopy()); err != nil || c.volume == nil {
		return err
	}
	return w.syncer.Tenant.Client.Delete(ctx, c.volume.DeepCopy())
}

// hasDisk says whether the claim has been seen Bound to a disk that the lab made.
func (c *claim) hasDisk() bool { return c.binding != nil && c.volume == nil }
