package class

import (
	"fmt"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Role is a class's place in a chain.
const Role plan.Role = "class"

// Describe implements kind.Gathered.
func (in Input) Describe(v view.View, verdict plan.Verdict, around kind.Surroundings) kind.Account {
	name, host := in.onHost()
	account := kind.Account{Verdict: verdict, Host: kind.OrNil(host), HostName: name}
	account.Chain = kind.Blame(in.Links(v), verdict, kind.HostSuspects(Role, verdict)...)
	if in.isWithheld(v) {
		account.Elsewhere = "the host has one, and sync.fromHost.storageClasses does not offer it under that name"
	}
	if around != nil {
		account.Details = append(in.Details(v, verdict, around), kind.FinalizerDetails(in.Subject(), account.Host)...)
	}
	return account
}

// onHost returns the name of the host's class even where that cannot be read.
func (in Input) onHost() (string, *storagev1.StorageClass) {
	switch {
	case in.Record != nil:
		return in.Private.Name, in.Private
	case in.Offer != nil && in.Watches(view.Host, view.Claim):
		return in.Offer.HostName, in.Offer.Class
	}
	return "", nil
}

// isWithheld reports whether the host has a class of this name that the settings do not offer.
func (in Input) isWithheld(v view.View) bool {
	host := v.Class(view.Host, in.Name)
	return in.Record == nil && in.Offer == nil && host != nil && !translate.IsPrivate(host)
}

// Links returns the class's part of a chain.
func (in Input) Links(v view.View) []kind.Link {
	if in.Name == "" {
		return []kind.Link{{Role: Role, State: "none"}}
	}
	hostName, host := in.onHost()
	if in.Repeated != nil {
		hostName, host = in.Repeated.Name, in.Repeated
	}
	tenant := kind.Link{Role: Role, Name: in.Name, State: in.state(view.Tenant, in.Tenant)}
	switch {
	case in.Tenant == nil && in.isWithheld(v):
		tenant.State = "not offered"
		return []kind.Link{tenant}
	case !in.tenantMade && (hostName == "" || in.Tenant != nil && hostName == in.Name):
		return []kind.Link{tenant} // The host's would say the same.
	}
	return []kind.Link{tenant, {Role: Role.OnHost(), Name: hostName, State: in.state(view.Host, host)}}
}

func (in Input) state(side view.Side, class *storagev1.StorageClass) string {
	if class == nil {
		return kind.Missing(in.Env, side, view.Class)
	}
	text := class.Provisioner + ", " + string(ptr.Deref(class.VolumeBindingMode, storagev1.VolumeBindingImmediate))
	if translate.IsDefaultClass(class) {
		text += ", default"
	}
	return text + kind.StandInMark(class)
}

// Details says which classes there are, for a verdict that this one is missing.
func (in Input) Details(v view.View, verdict plan.Verdict, around kind.Surroundings) (details []string) {
	if verdict.Reason != plan.ClassNotFound && verdict.Reason != plan.NoDefaultClass {
		return nil
	}
	if in.isWithheld(v) {
		details = append(details, fmt.Sprintf("The host cluster has a StorageClass %q, and sync.fromHost.storageClasses does not offer it under that name.", in.Name))
	}
	var names []string
	for _, class := range around.TenantObjects(view.Class) {
		names = append(names, class.GetName())
	}
	switch {
	case !in.Watches(view.Tenant, view.Class):
		return details
	case len(names) == 0:
		return append(details, "The virtual cluster has no StorageClasses.")
	case in.Name != "" && in.Tenant == nil:
		nearest, _ := words.Nearest(in.Name, names)
		details = append(details, fmt.Sprintf("The nearest StorageClass that exists is %q.", nearest))
	}
	return append(details, "The virtual cluster's StorageClasses are "+kind.Listed(names)+".")
}
