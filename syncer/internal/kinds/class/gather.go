// Package class offers the host's classes to the tenant, and gives the tenant's own a private name on the host.
package class

import (
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Input is everything that bears on one class name in the tenant. Absent objects are nil.
type Input struct {
	kind.Defaults
	*view.Env
	Name   string
	Tenant *storagev1.StorageClass
	// tenantMade says that Tenant is the tenant's own, and not one that we offer.
	tenantMade bool
	// leftOver says that Tenant is vCluster's copy of a host class, which counts as an offer of ours.
	leftOver bool

	// Offer is the host class that is offered under the name.
	Offer     *view.Offer[*storagev1.StorageClass]
	IsDefault bool

	// Private is the host class at the name's private name, and Record its record if it is ours.
	Private *storagev1.StorageClass
	Record  *translate.Record
	// Misnamed is set if the tenant's own class was paired under other names than ours.
	Misnamed *view.Misnamed
	// Repeated is the offered class that provisions in the place of the tenant's own, or nil.
	Repeated *storagev1.StorageClass
}

// Gather reads what Decide needs.
func Gather(v view.View, name string) Input {
	in := GatherTarget(v, name)
	in.IsDefault = in.Offer != nil && Default(v) == name
	return in
}

// GatherTarget reads only what says where a claim on the class goes.
func GatherTarget(v view.View, name string) Input {
	in := Input{Env: v.Env, Name: name, Tenant: v.Class(view.Tenant, name), Offer: view.OfferUnder[*storagev1.StorageClass](v, view.Class, name)}
	if in.Private = v.Class(view.Host, v.Names.PrivateName(name)); in.Private != nil {
		if record := v.Names.RecordOf(in.Private); record != nil && record.Name == name {
			in.Record = record
		}
	}
	if in.Tenant != nil && !translate.IsOffer(in.Tenant) {
		// vCluster also makes a class in the tenant for one of the tenant's own that it finds on the host.
		in.leftOver = in.Private == nil && !plan.HasFinalizer(in.Tenant) && v.IsVClustersCopy(in.Tenant)
		in.tenantMade = !in.leftOver
	}
	if in.tenantMade && !in.Paired() {
		in.Misnamed = v.Misnamed(in.Tenant)
	}
	if in.tenantMade && in.SyncsClasses() {
		in.Repeated = in.repeated(v)
	}
	return in
}

// Paired reports whether the private host class is this very class's.
func (in Input) Paired() bool {
	return in.tenantMade && in.Record != nil && in.Record.UID == in.Tenant.UID
}

// Subject implements kind.Gathered.
func (in Input) Subject() client.Object { return kind.OrNil(in.Tenant) }

// IsWanted implements kind.Gathered.
func (in Input) IsWanted() bool {
	return !in.tenantMade && in.Offer != nil && (in.Offer.Class != nil || in.Offer.Mapped) && in.Settings.Sync.FromHost.StorageClasses.Enabled != config.ModeOff
}
