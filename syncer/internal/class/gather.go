// Package class offers the host's classes to the tenant, and gives the tenant's own a private name on the host.
package class

import (
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// Input is everything that bears on one class name in the tenant. Absent objects are nil.
type Input struct {
	*world.Env
	Name   string
	Tenant *storagev1.StorageClass

	// Offer is the host class that is offered under the name.
	Offer     *Offer
	IsDefault bool

	// Private is the host class at the name's private name, and Record its record if it is ours.
	Private *storagev1.StorageClass
	Record  *translate.Record
	// ProvisionerOffered says that an offered class has the provisioner of the tenant's own class.
	ProvisionerOffered bool
}

// Gather reads what Decide needs.
func Gather(v world.View, name string) Input {
	in := Input{Env: v.Env, Name: name, Tenant: v.Class(world.Tenant, name), Offer: OfferUnder(v, name)}
	in.IsDefault = in.Offer != nil && Default(v) == name
	if in.Private = v.Class(world.Host, v.Names.PrivateName(name)); in.Private != nil {
		if record := v.Names.RecordOf(in.Private); record != nil && record.Name == name {
			in.Record = record
		}
	}
	if in.tenantMade() {
		in.ProvisionerOffered = slices.ContainsFunc(v.HostClassesOf(in.Tenant.Provisioner),
			func(host *storagev1.StorageClass) bool { return IsOffered(v, host.Name) })
	}
	return in
}

func (in Input) tenantMade() bool {
	return in.Tenant != nil && !translate.IsOffer(in.Tenant)
}

// Paired reports whether the private host class is this very class's.
func (in Input) Paired() bool {
	return in.tenantMade() && in.Record != nil && in.Record.UID == in.Tenant.UID
}
