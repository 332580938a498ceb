// Package election lets one control plane own a tenant's data, and one of its syncers work at a time.
//
// The syncer that works holds a Lease on the host. At each renewal it writes a random beat, first to a Lease in its
// control plane and then to the one on the host. So a control plane that has the host's latest beat is the owner,
// and one that sees the beat change without getting it stands beside a live owner. UIDs could not tell that:
// a restored copy has the same ones as its original.
package election

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/translate"
)

const (
	// ReportAnnotation holds what the holder of the host's Lease says of itself.
	ReportAnnotation = "volbridge.io/report"
	// HostPrefix and the tenant's name are the name of that Lease.
	HostPrefix = "volbridge-"

	ownerAnnotation = "volbridge.io/owner"
	beatsAnnotation = "volbridge.io/beats"
	markVersion     = 1
)

// ownerMark is the annotation on the host's Lease. A Lease of release 4e89f2e has none.
type ownerMark struct {
	Version int    `json:"v"`
	Beat    string `json:"beat,omitempty"`
	// HandedOver says that a handover wrote Beat, so that the Lease's holder is another control plane's syncer.
	HandedOver bool `json:"handedOver,omitempty"`
	// Ousted is the last beat of the control plane that the last handover was from.
	Ousted string `json:"ousted,omitempty"`
	// Instance is the holder's Candidate.Instance.
	Instance string `json:"instance,omitempty"`
	// Post is where the holder runs, and the address of its control plane.
	Post string `json:"post,omitempty"`
	// Home is the holder's Candidate.Home.
	Home string `json:"home,omitempty"`
	// TakenOver is when a control plane last took the Lease that lacked the beat, until someone says that it was meant to.
	TakenOver time.Time `json:"takenOver,omitzero"`
}

// tenantMark is the annotation on the tenant's Lease.
type tenantMark struct {
	Version int `json:"v"`
	// Beats are the one that the host has, and the one that it is about to be given.
	Beats []string `json:"beats,omitempty"`
	// Excluded says that this control plane has met a live owner. It then stays out while that owner is down too.
	Excluded bool `json:"excluded,omitempty"`
}

func (m tenantMark) has(beat string) bool {
	return beat != "" && slices.Contains(m.Beats, beat)
}

// markOn returns the zero mark for an annotation that is absent or broken.
func markOn[M ownerMark | tenantMark](lease *coordinationv1.Lease, annotation string) (mark M) {
	if lease == nil || json.Unmarshal([]byte(lease.Annotations[annotation]), &mark) != nil {
		return *new(M)
	}
	return mark
}

func setMark[M ownerMark | tenantMark](lease *coordinationv1.Lease, annotation string, mark M) {
	text, _ := json.Marshal(mark) // It is plain data.
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, annotation, string(text))
}

// HostController returns the way to the host controller's Lease. The dot keeps its name from being any tenant's.
func HostController(host client.Client, namespace string) Leases {
	return Leases{Names: translate.Tenant{Name: "host.controller", HostNamespace: namespace}, Host: host}
}

// Leases is the way to a tenant's two Leases. Either client may be nil: there is then no such Lease.
type Leases struct {
	Names        translate.Tenant
	Host, Tenant client.Client
	// timeout is for one request. With none, a command's is taken.
	timeout time.Duration
}

func (l Leases) requestTimeout() time.Duration { return cmp.Or(l.timeout, 30*time.Second) }

// HostKey names the Lease on the host. The sidecar and the chart name the same one, so that having both does no harm.
func (l Leases) HostKey() client.ObjectKey {
	return client.ObjectKey{Namespace: l.Names.HostNamespace, Name: HostPrefix + l.Names.Name}
}

func (l Leases) tenantKey() client.ObjectKey {
	return client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "volbridge-" + l.Names.Label()}
}

// IsTenantsLease reports whether a Lease is the one that a syncer keeps in its tenant.
func IsTenantsLease(lease coordinationv1.Lease) bool {
	return metav1.HasAnnotation(lease.ObjectMeta, beatsAnnotation)
}

// read returns nil for a Lease that is absent.
func (l Leases) read(ctx context.Context, from client.Client, key client.ObjectKey) (*coordinationv1.Lease, error) {
	if from == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, l.requestTimeout())
	defer cancel()
	var lease coordinationv1.Lease
	if err := from.Get(ctx, key, &lease); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &lease, nil
}

func (l Leases) readHost(ctx context.Context) (*coordinationv1.Lease, error) {
	lease, err := l.read(ctx, l.Host, l.HostKey())
	if err != nil {
		return nil, fmt.Errorf("reading the Lease %s on the host: %w", l.HostKey(), err)
	}
	return lease, nil
}

// readTenant returns nil if we may not read the tenant's Lease, which then says nothing for or against it.
func (l Leases) readTenant(ctx context.Context) (*tenantMark, error) {
	lease, err := l.read(ctx, l.Tenant, l.tenantKey())
	switch {
	case l.Tenant == nil || apierrors.IsForbidden(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading the Lease %s in the virtual cluster: %w", l.tenantKey(), err)
	}
	return new(markOn[tenantMark](lease, beatsAnnotation)), nil
}

// look reads the host first, so that a beat which it has has reached the owner's tenant by the second read.
func (l Leases) look(ctx context.Context) (s sight, err error) {
	if s.lease, err = l.readHost(ctx); err == nil {
		s.owner = markOn[ownerMark](s.lease, ownerAnnotation)
		s.tenant, err = l.readTenant(ctx)
	}
	return s, err
}

func (l Leases) writeTenant(ctx context.Context, mark tenantMark) error {
	mark.Version = markVersion
	return l.annotateTenant(ctx, func(lease *coordinationv1.Lease) { setMark(lease, beatsAnnotation, mark) })
}

func (l Leases) annotateTenant(ctx context.Context, annotate func(*coordinationv1.Lease)) error {
	if l.Tenant == nil {
		return nil
	}
	// A tenant that hangs must leave time to renew the Lease on the host.
	ctx, cancel := context.WithTimeout(ctx, l.requestTimeout()/2)
	defer cancel()
	key := l.tenantKey()
	empty := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	lease := empty.DeepCopy()
	annotate(lease)
	err := l.Tenant.Patch(ctx, lease, client.MergeFrom(empty))
	if apierrors.IsNotFound(err) {
		err = l.Tenant.Create(ctx, lease)
	}
	if err != nil {
		return fmt.Errorf("writing the Lease %s in the virtual cluster: %w", key, err)
	}
	return nil
}

// writeHost makes the Lease, or replaces the version that was read.
func (l Leases) writeHost(ctx context.Context, lease *coordinationv1.Lease, mark ownerMark) (err error) {
	ctx, cancel := context.WithTimeout(ctx, l.requestTimeout())
	defer cancel()
	mark.Version = markVersion
	setMark(lease, ownerAnnotation, mark)
	if lease.ResourceVersion == "" {
		err = l.Host.Create(ctx, lease)
	} else {
		err = l.Host.Update(ctx, lease)
	}
	if err != nil {
		return fmt.Errorf("writing the Lease %s on the host: %w", l.HostKey(), err)
	}
	return nil
}

func holderOf(lease *coordinationv1.Lease) string {
	if lease == nil {
		return ""
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

func durationOf(lease *coordinationv1.Lease) time.Duration {
	return time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
}
