package class

import (
	"cmp"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// TenantName returns the tenant's name for a host class, offered or not.
func TenantName(v view.View, hostName string) string {
	if host := v.Class(view.Host, hostName); host != nil {
		if record := v.Names.RecordOf(host); record != nil {
			return record.Name
		}
	}
	return v.Catalogue(view.Class).TenantName(hostName)
}

// Default returns the tenant's name for the class that a claim with none gets, or "":
// the tenant's own default, else the one in the settings, else the host's if it is offered.
func Default(v view.View) string {
	isOffer := func(class *storagev1.StorageClass) bool { return !GatherTarget(v, class.Name).tenantMade }
	if own := newest(slices.DeleteFunc(find(v, view.Tenant, defaultTerm), isOffer)); own != nil {
		return own.Name
	}
	if name := v.Settings.Sync.FromHost.StorageClasses.Default; name != "" {
		return name
	}
	if host := newest(find(v, view.Host, defaultTerm)); host != nil && v.IsOffered(view.Class, host.Name) {
		return v.Catalogue(view.Class).TenantName(host.Name)
	}
	return ""
}

// newest picks among several defaults as Kubernetes does.
func newest(classes []*storagev1.StorageClass) *storagev1.StorageClass {
	if len(classes) == 0 {
		return nil
	}
	return slices.MinFunc(classes, func(a, b *storagev1.StorageClass) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}
