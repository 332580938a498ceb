package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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

	lab           *Lab
	dir           string
	healthAddress netip.AddrPort
	process       *process // Nil while it is meant to be down.
	settingsFlags []string // For the latest settings.
	sameNames     bool     // As the latest settings say.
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
	other.settingsFlags, other.sameNames = s.settingsFlags, s.sameNames
	return other, nil
}

func (l *Lab) newSyncer(ctx context.Context, options SyncerOptions, user string) (*Syncer, error) {
	s := &Syncer{SyncerOptions: options, lab: l}
	var err error
	if s.dir, err = os.MkdirTemp(l.dir, "syncer-"); err != nil {
		return nil, err
	}
	if s.healthAddress, err = l.reserveAddress(); err != nil {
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
	if err := s.process.awaitReady(ctx, s.CheckReady); err != nil {
		s.process = nil
		return err
	}
	return nil
}

// Launch is Start without the wait, for a syncer that may never be ready.
func (s *Syncer) Launch(settings string, flags ...string) (err error) {
	if s.process != nil {
		return errors.New("the syncer is already running")
	}
	if err := s.Configure(settings); err != nil {
		return err
	}
	args := slices.Concat([]string{"run", "--health-addr", s.healthAddress.String()}, s.ClusterFlags(), flags, s.settingsFlags)
	s.process, err = s.lab.startProcess(s.command(args), s.LogPath())
	return err
}

// CheckReady fails unless the syncer says that it is ready.
func (s *Syncer) CheckReady(ctx context.Context) error {
	return answersOK(http.DefaultClient, "http://"+s.healthAddress.String()+"/readyz")(ctx)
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
	if s.sameNames, err = keepsNames(settings); err != nil || settings == "" {
		return err
	}
	path := filepath.Join(s.dir, "settings.yaml")
	s.settingsFlags = []string{"--config", path}
	return os.WriteFile(path, []byte(settings), 0o600)
}

// Command runs a volbridge command with this syncer's clusters and settings, and returns all that it printed.
// If it fails, the error wraps an [os/exec.ExitError].
func (s *Syncer) Command(ctx context.Context, args ...string) (string, error) {
	dir, err := os.MkdirTemp(s.dir, "command-")
	if err != nil {
		return "", err
	}
	output := filepath.Join(dir, "output")
	started, err := s.lab.startProcess(s.command(slices.Concat(args, s.ClusterFlags(), s.settingsFlags)), output)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = started.wait(ctx)
	return readLog(output), err
}

func (s *Syncer) command(args []string) *exec.Cmd {
	cmd := exec.Command(s.Binary, args...)
	cmd.Env = s.lab.Environment()
	return cmd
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

// Stop sends SIGTERM, and fails unless the syncer exits with status 0 within a pod's default grace period.
func (s *Syncer) Stop(ctx context.Context) error {
	running := s.process
	if running == nil {
		return nil
	}
	s.process = nil
	if err := running.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return running.failure(fmt.Errorf("cannot be stopped: %w", err))
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return running.wait(ctx)
}

// Freeze is SIGSTOP, which stands for a paused machine or a starved process.
func (s *Syncer) Freeze() error { return s.process.cmd.Process.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (s *Syncer) Thaw() error { return s.process.cmd.Process.Signal(syscall.SIGCONT) }

// Kill is kill -9. It returns what Check would have, so that a crash is not taken for the kill.
func (s *Syncer) Kill() error {
	err := s.Check()
	s.process.kill()
	s.process = nil
	return err
}

// Check fails if the syncer has ended by itself, or if any of its runs has had a data race or recovered from a panic.
func (s *Syncer) Check() error {
	if s.process != nil && s.process.hasExited() {
		return s.process.failure(fmt.Errorf("ended by itself (%s)", s.process.cmd.ProcessState))
	}
	log := s.Log()
	for line := range strings.Lines(log) {
		if strings.Contains(line, "internal error") {
			return fmt.Errorf("volbridge has had a panic: %s", line)
		}
	}
	if _, report, found := strings.Cut(log, "WARNING: DATA RACE"); found {
		report, _, _ = strings.Cut(report, "==================")
		return fmt.Errorf("volbridge has a data race:%s", report)
	}
	return nil
}

// Log is the output of all its runs.
func (s *Syncer) Log() string { return readLog(s.LogPath()) }

// Writes returns the writes of all its runs to each plane, apart from its heartbeat.
func (s *Syncer) Writes() (tenant, host []Request, err error) {
	tenant, tenantErr := s.Tenant.Writes(s.TenantIdentity.User)
	host, hostErr := s.Host.Writes(s.HostIdentity.User)
	isHeartbeat := func(r Request) bool { return !r.IsSyncWrite() }
	return slices.DeleteFunc(tenant, isHeartbeat), slices.DeleteFunc(host, isHeartbeat), errors.Join(tenantErr, hostErr)
}

// LogPath is the file that Log reads.
func (s *Syncer) LogPath() string { return filepath.Join(s.dir, "volbridge.log") }
