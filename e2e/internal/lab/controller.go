package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// ControllerNamespace holds the host controller's Lease.
const ControllerNamespace = "volbridge-system"

// Controller runs `volbridge host`, any number of times. It acts on every tenant of its host.
type Controller struct {
	daemon
	// Identity is this controller's alone, so the audit log tells what it did.
	Identity Identity
	// MetricsAddress is where it serves them.
	MetricsAddress string

	binary string
	host   *Host
}

// NewController prepares a host controller for the syncer's host, with an administrator's rights, and does not start it.
func (s *Syncer) NewController(ctx context.Context) (*Controller, error) {
	c := &Controller{binary: s.Binary, host: s.Host}
	var daemonErr, addressErr, identityErr error
	c.daemon, daemonErr = s.lab.newDaemon()
	c.MetricsAddress, addressErr = s.lab.FreeAddress()
	c.Identity, identityErr = s.Host.AddAdmin("host-controller")
	return c, errors.Join(daemonErr, addressErr, identityErr, client.IgnoreAlreadyExists(s.Host.Create(ctx, manifest.Namespace(ControllerNamespace))))
}

// InstallChart installs the chart with host.enabled, and has the controller run with its account from now on.
func (c *Controller) InstallChart(ctx context.Context, chart string) error {
	if err := c.host.HelmInstall(ctx, chart, ControllerNamespace, "volbridge", "host: {enabled: true}"); err != nil {
		return err
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "volbridge-host"}}
	err := c.host.Refresh(ctx, role)
	if err == nil {
		c.Identity, err = c.host.ActAs(ctx, client.ObjectKey{Namespace: ControllerNamespace, Name: "volbridge"}, append(role.Rules, LeaseRule()))
	}
	return err
}

// Start runs the controller and waits until it is ready. flags are added to its command line.
func (c *Controller) Start(ctx context.Context, flags ...string) error {
	args := []string{"host", "--host-kubeconfig", c.Identity.Kubeconfig, "--host-namespace", ControllerNamespace, "--metrics-addr", c.MetricsAddress}
	if err := c.launch(c.binary, append(args, flags...)); err != nil {
		return err
	}
	return c.awaitReady(ctx)
}

// Release runs `volbridge host release` as the host's administrator, and returns all that it printed.
func (c *Controller) Release(ctx context.Context, flags ...string) (string, error) {
	return c.runCommand(ctx, c.binary, slices.Concat([]string{"host", "release", "--host-kubeconfig", c.host.Admin.Kubeconfig}, flags))
}

// AwaitHeld waits until the host controller has every Bound claim in the syncer's host namespace.
func (s *Syncer) AwaitHeld(ctx context.Context, patience time.Duration) error {
	return Eventually(ctx, patience, func(ctx context.Context) error {
		var claims corev1.PersistentVolumeClaimList
		var volumes corev1.PersistentVolumeList
		held := map[string]bool{}
		err := errors.Join(s.Host.Client.List(ctx, &claims, client.InNamespace(s.HostNamespace)), s.Host.Client.List(ctx, &volumes, client.HasLabels{"volbridge.io/tenant"}))
		for _, volume := range volumes.Items {
			held[volume.Name] = volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain && strings.Contains(volume.Annotations["volbridge.io/record"], `"undo"`)
		}
		for _, claim := range claims.Items {
			if claim.Status.Phase == corev1.ClaimBound && !held[claim.Spec.VolumeName] {
				return fmt.Errorf("the disk of host claim %s is not held", claim.Name)
			}
		}
		return err
	})
}

// DeleteVirtualCluster does what `vcluster delete` and then `vcluster create` do: the host namespace goes under the running
// syncer, and comes back empty, as does the tenant. The syncer is left stopped, and must not be under a Role, which goes too.
func (s *Syncer) DeleteVirtualCluster(ctx context.Context) error {
	namespace := manifest.Namespace(s.HostNamespace)
	if err := errors.Join(s.Host.Client.Delete(ctx, namespace), s.Kill()); err != nil {
		return err
	}
	if err := Eventually(ctx, startTimeout, func(ctx context.Context) error { return s.Host.CheckGone(ctx, namespace) }); err != nil {
		return err
	}
	return errors.Join(s.Tenant.Wipe(ctx), s.Host.Create(ctx, manifest.Namespace(s.HostNamespace)))
}
