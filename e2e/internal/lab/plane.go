package lab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	groupv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Plane is a control plane: etcd, kube-apiserver and kube-controller-manager. It has no nodes.
// Calls that stop or start its parts must not overlap.
type Plane struct {
	// Client is an administrator's, and has no cache.
	Client client.WithWatch
	// Admin is who Client acts as.
	Admin Identity

	lab          *Lab
	name         string
	dir, dataDir string
	binDir       string
	controllers  []string
	moreAPIFlags []string
	authority    *authority
	httpClient   *http.Client

	etcdAddress, etcdPeerAddress, apiAddress netip.AddrPort
	etcd, apiServer, controllerManager       *process
	// addOns were started on request. They end with the plane, or with its datastore.
	addOns []*process
	// provisioner ends with the plane, and outlasts its datastore.
	provisioner *process

	audit auditLog
	// keysWhenNew is what the datastore held before anyone used the plane.
	keysWhenNew sets.Set[string]
	// hadOutage says that the API server was taken away, so that the controllers may still be backing off.
	hadOutage bool
}

// TenantOptions describes a tenant's control plane.
type TenantOptions struct {
	// Binder runs the volume binder, attach-detach and the expander, as k3s and Kamaji do and vCluster does not.
	Binder bool
	// BinDir holds the binaries, and so picks the Kubernetes version. The default is $KUBE_BIN.
	BinDir string
	// BetaAttributesClasses serves VolumeAttributesClass as v1beta1 alone, as releases before 1.34 can.
	BetaAttributesClasses bool
}

// StartTenant starts a control plane that has no storage of its own.
func (l *Lab) StartTenant(ctx context.Context, options TenantOptions) (*Plane, error) {
	controllers := baseControllers()
	if options.Binder {
		controllers = append(controllers, volumeControllers()...)
	}
	var apiFlags []string
	if options.BetaAttributesClasses {
		apiFlags = []string{betaAttributesClassesFlag}
	}
	return l.startPlane(ctx, "tenant", options.BinDir, controllers, apiFlags...)
}

func (l *Lab) startPlane(ctx context.Context, name, binDir string, controllers []string, apiFlags ...string) (*Plane, error) {
	binDir, err := findBinaries(binDir)
	if err != nil {
		return nil, err
	}
	if len(apiFlags) == 0 {
		if spare := l.takeSpare(binDir, controllers); spare != nil {
			return spare.orClose(spare.reuse(ctx, name, controllers))
		}
	}
	p, err := l.newPlane(name, binDir, controllers, apiFlags...)
	if err != nil {
		return nil, err
	}
	return p.orClose(p.startNew(ctx))
}

// orClose returns the plane, unless its start has failed.
func (p *Plane) orClose(startErr error) (*Plane, error) {
	if startErr != nil {
		return nil, errors.Join(fmt.Errorf("start the %s: %w", p, startErr), p.Close())
	}
	return p, nil
}

func (l *Lab) newPlane(name, binDir string, controllers []string, apiFlags ...string) (*Plane, error) {
	p := &Plane{lab: l, name: name, binDir: binDir, controllers: controllers, moreAPIFlags: apiFlags}
	var err error
	if p.dir, err = os.MkdirTemp(l.dir, name+"-"); err != nil {
		return nil, err
	}
	p.dataDir = filepath.Join(l.memoryDir, filepath.Base(p.dir))
	for _, address := range []*netip.AddrPort{&p.etcdAddress, &p.etcdPeerAddress, &p.apiAddress} {
		if *address, err = l.reserveAddress(); err != nil {
			return nil, err
		}
	}
	if err := p.writeServerFiles(); err != nil {
		return nil, err
	}
	return p, p.connect()
}

func (p *Plane) writeServerFiles() (err error) {
	if p.authority, err = newAuthority(p.name); err != nil {
		return err
	}
	server, err := p.authority.issueServer()
	if err != nil {
		return err
	}
	tokenKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(p.path(authorityFile), p.authority.certPEM(), 0o600),
		os.WriteFile(p.path(serverCertFile), server.cert, 0o600),
		os.WriteFile(p.path(serverKeyFile), server.key, 0o600),
		os.WriteFile(p.path(tokenKeyFile), tokenKey, 0o600),
		os.WriteFile(p.path(auditPolicyFile), []byte(auditPolicy), 0o600),
	)
}

func (p *Plane) connect() (err error) {
	if p.Admin, err = p.AddAdmin(labUser); err != nil {
		return err
	}
	config, err := p.Admin.RESTConfig()
	if err != nil {
		return err
	}
	if p.httpClient, err = rest.HTTPClientFor(config); err != nil {
		return err
	}
	kinds := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(kinds), apiextensionsv1.AddToScheme(kinds), snapshotv1.AddToScheme(kinds), groupv1.AddToScheme(kinds)); err != nil {
		return err
	}
	p.Client, err = client.NewWithWatch(config, client.Options{HTTPClient: p.httpClient, Scheme: kinds})
	return err
}

func (p *Plane) startNew(ctx context.Context) (err error) {
	if err := p.start(ctx); err != nil {
		return err
	}
	p.keysWhenNew, err = p.storedKeys(ctx)
	return err
}

func (p *Plane) start(ctx context.Context) error {
	if err := p.startEtcd(ctx); err != nil {
		return err
	}
	if err := p.StartAPIServer(ctx); err != nil {
		return err
	}
	return p.startControllerManager(ctx)
}

func (p *Plane) startEtcd(ctx context.Context) (err error) {
	p.etcd, err = p.run(ctx, etcdBinary, p.etcdFlags(), answersOK(http.DefaultClient, p.etcdURL()+"/health"))
	return err
}

// StartAPIServer undoes StopAPIServer, on the same port and with the same credentials.
func (p *Plane) StartAPIServer(ctx context.Context) error {
	gateFlags, err := p.lab.gateFlags(p.binDir)
	if err != nil {
		return err
	}
	p.apiServer, err = p.run(ctx, apiServerBinary, slices.Concat(p.apiServerFlags(), gateFlags, p.moreAPIFlags), answersOK(p.httpClient, p.URL()+"/readyz"))
	return err
}

// ServeMutatingPolicies restarts the API server with the beta MutatingAdmissionPolicy of Kubernetes 1.34 and 1.35.
func (p *Plane) ServeMutatingPolicies(ctx context.Context) error {
	p.StopAPIServer()
	p.moreAPIFlags = []string{"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true"}
	return p.StartAPIServer(ctx)
}

// StopAPIServer kills the API server. The datastore and the controller manager keep running.
func (p *Plane) StopAPIServer() {
	p.hadOutage = true
	p.apiServer.kill()
}

// FreezeAPIServer is SIGSTOP: connections stay open, and no request is answered.
func (p *Plane) FreezeAPIServer() error {
	p.hadOutage = true
	return p.apiServer.cmd.Process.Signal(syscall.SIGSTOP)
}

// FreezeControllers stops the controller manager until thaw is called, as when it waits for its own Lease.
func (p *Plane) FreezeControllers() (thaw func() error, err error) {
	process := p.controllerManager.cmd.Process
	return func() error { return process.Signal(syscall.SIGCONT) }, process.Signal(syscall.SIGSTOP)
}

// ThawAPIServer undoes FreezeAPIServer.
func (p *Plane) ThawAPIServer() error { return p.apiServer.cmd.Process.Signal(syscall.SIGCONT) }

func (p *Plane) startControllerManager(ctx context.Context) (err error) {
	hasWorked := func(ctx context.Context) error { return p.Refresh(ctx, firstServiceAccount()) }
	p.controllerManager, err = p.run(ctx, controllerManagerBinary, p.controllerManagerFlags(), hasWorked)
	return err
}

// firstServiceAccount is the controller manager's first piece of work, which stands for the health endpoint that it lacks here.
func firstServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "default"}}
}

func (p *Plane) run(ctx context.Context, binary string, flags []string, ready func(context.Context) error) (*process, error) {
	started, err := p.startServer(filepath.Join(p.binDir, binary), binary, flags...)
	if err != nil {
		return nil, err
	}
	return started, started.awaitReady(ctx, ready)
}

// startServer starts one of the plane's processes, whose log goes by name.
func (p *Plane) startServer(binary, name string, flags ...string) (*process, error) {
	cmd := serverCommand(binary, flags...)
	cmd.Env = append(cmd.Env, p.lab.pace.environment...)
	// Many tests wait for one host, which would fall behind with a single thread's share of a crowded machine.
	if isBottleneck := p.name == hostName && name == apiServerBinary; p.lab.pace.oneThread && !isBottleneck {
		cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
	}
	return p.lab.startProcess(cmd, p.path(name+".log"))
}

// StartScheduler runs kube-scheduler. Nodes are the caller's to make.
func (p *Plane) StartScheduler() error {
	return p.startAddOn(filepath.Join(p.binDir, schedulerBinary), schedulerBinary, p.schedulerFlags()...)
}

// startAddOn does not wait: an add-on opens no port that could say that it is ready.
func (p *Plane) startAddOn(binary, name string, flags ...string) error {
	started, err := p.startServer(binary, name, flags...)
	if err != nil {
		return err
	}
	p.addOns = append(p.addOns, started)
	return nil
}

// CheckAddOns fails if a scheduler or a snapshot controller has ended by itself.
func (p *Plane) CheckAddOns() error {
	for _, addOn := range p.addOns {
		if addOn.hasExited() {
			return addOn.failure(fmt.Errorf("ended by itself (%s)", addOn.cmd.ProcessState))
		}
	}
	return nil
}

func (p *Plane) stopAddOns() {
	for _, addOn := range p.addOns {
		addOn.kill()
	}
	p.addOns = nil
}

// Close frees the plane's processes and memory before the lab ends.
func (p *Plane) Close() error {
	p.provisioner.kill()
	return p.dropDatastore()
}

// dropDatastore also stops all that must not outlast the datastore.
func (p *Plane) dropDatastore() error {
	p.stopAddOns()
	p.controllerManager.kill()
	p.apiServer.kill()
	p.etcd.kill()
	return os.RemoveAll(p.dataDir)
}

// URL is the API server's.
func (p *Plane) URL() string { return "https://" + p.apiAddress.String() }

// String is "host" or "tenant".
func (p *Plane) String() string { return p.name }

func (p *Plane) etcdURL() string { return "http://" + p.etcdAddress.String() }

func (p *Plane) path(file string) string { return filepath.Join(p.dir, file) }
