package lab

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// SyncerOptions describes a `volbridge run`.
type SyncerOptions struct {
	// Binary is the path of volbridge.
	Binary string
	Host   *Host
	Tenant *Plane
	// Name is the virtual cluster's. It is unique on the host.
	Name string
	// HostNamespace is created if it is missing. The default is Name.
	HostNamespace string
	// Role, if set, is all that the syncer may do on the host, and only in HostNamespace.
	Role []rbacv1.PolicyRule
}

// Syncer runs the volbridge binary between a tenant and a host, any number of times.
// Calls that stop or start it must not overlap.
type Syncer struct {
	SyncerOptions
	// HostIdentity and TenantIdentity are this syncer's alone, so the audit logs tell what it did.
	HostIdentity, TenantIdentity Identity

	daemon
	settingsFlags []string // For the latest settings.
	naming        string   // As the latest settings say.
}

// ClaimsRole is the least that lets a syncer serve claims.
func ClaimsRole() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		{
			APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"},
			Verbs: []string{"get", "list", "watch", "create", "update", "patch", "delete"},
		},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"get", "list", "watch"}},
	}
}

// NewSyncer prepares a syncer's namespace and credentials, and does not start it.
func (l *Lab) NewSyncer(ctx context.Context, options SyncerOptions) (*Syncer, error) {
	options.HostNamespace = cmp.Or(options.HostNamespace, options.Name)
	return l.newSyncer(ctx, options, "volbridge-"+options.Name)
}

// As returns a syncer with the same clusters, rights and settings that acts as another user, and does not start it.
// The audit logs then tell the writes of the two apart.
func (s *Syncer) As(ctx context.Context, user string) (*Syncer, error) {
	return s.variant(ctx, s.SyncerOptions, user)
}

// Beside is As for a second control plane, which is installed under the same name and host namespace.
func (s *Syncer) Beside(ctx context.Context, tenant *Plane, user string) (*Syncer, error) {
	options := s.SyncerOptions
	options.Tenant = tenant
	return s.variant(ctx, options, user)
}

// Neighbour starts another tenant on the same host, and returns its syncer, which has yet to be started.
func (s *Syncer) Neighbour(ctx context.Context, name string) (*Syncer, error) {
	tenant, err := s.lab.StartTenant(ctx, TenantOptions{})
	if err != nil {
		return nil, err
	}
	return s.lab.NewSyncer(ctx, SyncerOptions{Binary: s.Binary, Host: s.Host, Tenant: tenant, Name: name})
}

func (s *Syncer) variant(ctx context.Context, options SyncerOptions, user string) (*Syncer, error) {
	other, err := s.lab.newSyncer(ctx, options, user)
	if err != nil {
		return nil, err
	}
	other.settingsFlags, other.naming = s.settingsFlags, s.naming
	return other, nil
}

func (l *Lab) newSyncer(ctx context.Context, options SyncerOptions, user string) (*Syncer, error) {
	s := &Syncer{SyncerOptions: options}
	var err error
	if s.daemon, err = l.newDaemon(); err != nil {
		return nil, err
	}
	if err := s.Host.Create(ctx, manifest.Namespace(s.HostNamespace)); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	if s.TenantIdentity, err = s.Tenant.AddAdmin(user); err != nil {
		return nil, err
	}
	if s.Role == nil {
		s.HostIdentity, err = s.Host.AddAdmin(user)
	} else {
		s.HostIdentity, err = s.Host.AddServiceAccount(ctx, client.ObjectKey{Namespace: s.HostNamespace, Name: user}, s.Role)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Start runs the syncer and waits until it is ready. settings is a settings file's text, or empty for no file.
// flags are added to its command line.
func (s *Syncer) Start(ctx context.Context, settings string, flags ...string) error {
	if err := s.Launch(settings, flags...); err != nil {
		return err
	}
	return s.awaitReady(ctx)
}

// Launch is Start without the wait, for a syncer that may never be ready.
func (s *Syncer) Launch(settings string, flags ...string) error {
	if err := s.Configure(settings); err != nil {
		return err
	}
	return s.launch(s.Binary, slices.Concat([]string{"run"}, s.ClusterFlags(), flags, s.settingsFlags))
}

// AwaitHeartbeat waits until the syncer has renewed its Lease twice, and so has begun a renewal since the call.
func (s *Syncer) AwaitHeartbeat(ctx context.Context) error {
	lease, versions := &coordinationv1.Lease{}, sets.New[string]()
	return Eventually(ctx, 2*time.Minute, func(ctx context.Context) error {
		if err := s.Host.Client.Get(ctx, client.ObjectKey{Namespace: s.HostNamespace, Name: "volbridge-" + s.Name}, lease); err != nil {
			return err
		}
		if versions.Insert(lease.ResourceVersion).Len() < 3 {
			return errors.New("the syncer does not renew its Lease")
		}
		return nil
	})
}

// Configure sets the settings that Command passes on, as Start does.
func (s *Syncer) Configure(settings string) (err error) {
	s.settingsFlags = nil
	if s.naming, err = namingIn(settings); err != nil || settings == "" {
		return err
	}
	path := filepath.Join(s.dir, "settings.yaml")
	s.settingsFlags = []string{"--config", path}
	return os.WriteFile(path, []byte(settings), 0o600)
}

// Command runs a volbridge command with this syncer's clusters and settings, and returns all that it printed.
// If it fails, the error wraps an [os/exec.ExitError].
func (s *Syncer) Command(ctx context.Context, args ...string) (string, error) {
	return s.runCommand(ctx, s.Binary, slices.Concat(args, s.ClusterFlags(), s.settingsFlags))
}

// Environment is all that volbridge is given of one.
func (l *Lab) Environment() []string {
	return append([]string{
		// On a crowded machine, a plane can take longer over its first answer than a user would wait.
		"VOLBRIDGE_CONNECT_TIMEOUT=1m",
		// The race detector would add a second to every exit.
		"GORACE=atexit_sleep_ms=0",
	}, l.pace.environment...)
}

// ClusterFlags points a volbridge command at this syncer's clusters.
func (s *Syncer) ClusterFlags() []string {
	return []string{
		"--name", s.Name,
		"--host-namespace", s.HostNamespace,
		"--virtual-kubeconfig", s.TenantIdentity.Kubeconfig,
		"--host-kubeconfig", s.HostIdentity.Kubeconfig,
	}
}

// Writes returns the writes of all its runs to each plane, apart from its heartbeat.
func (s *Syncer) Writes() (tenant, host []Request, err error) {
	tenant, tenantErr := s.Tenant.Writes(s.TenantIdentity.User)
	host, hostErr := s.Host.Writes(s.HostIdentity.User)
	isHeartbeat := func(r Request) bool { return !r.IsSyncWrite() }
	return slices.DeleteFunc(tenant, isHeartbeat), slices.DeleteFunc(host, isHeartbeat), errors.Join(tenantErr, hostErr)
}
