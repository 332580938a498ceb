package syncer

import (
	"context"

	"github.com/volbridge/volbridge/syncer/internal/admission"
)

func (o Options) tenantAdmission() (*admission.Tenant, error) {
	config, err := o.Tenant()
	if err != nil {
		return nil, err
	}
	return admission.Connect(config, o.logger())
}

// admissionItems returns the deletion of each admission object of ours that the tenant has.
func (o Options) admissionItems(ctx context.Context) ([]RepairItem, error) {
	tenant, err := o.tenantAdmission()
	if err != nil {
		return nil, err
	}
	present, err := tenant.Present(ctx)
	var items []RepairItem
	for i, obj := range present {
		items = append(items, RepairItem{Kind: obj.Kind, Name: obj.Name, Effect: "delete it", apply: func(ctx context.Context) error {
			if err := tenant.Delete(ctx, obj); err != nil || i < len(present)-1 {
				return err
			}
			return tenant.AwaitRemoval(ctx)
		}})
	}
	return items, err
}
