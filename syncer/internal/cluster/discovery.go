package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	storagev1beta1 "k8s.io/api/storage/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/crds"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Discover finds out which of the optional kinds that the settings want the cluster serves.
func (a *API) Discover(ctx context.Context, env *world.Env) (world.APIs, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	lists := map[schema.GroupVersion]*metav1.APIResourceList{}
	var failure error
	serves := func(version schema.GroupVersion, resource string) bool {
		if lists[version] == nil {
			lists[version] = &metav1.APIResourceList{}
			body, err := a.raw.Get().AbsPath("/apis", version.Group, version.Version).SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
			if err == nil {
				err = json.Unmarshal(body, lists[version])
			}
			if err != nil && !apierrors.IsNotFound(err) {
				failure = fmt.Errorf("asking the %s whether it serves %s: %w", a.Side, version, err)
			}
		}
		return slices.ContainsFunc(lists[version].APIResources, func(r metav1.APIResource) bool { return r.Name == resource })
	}

	var apis world.APIs
	for _, kind := range world.Kinds() {
		switch traits := kind.Traits(); {
		case !env.Wants(kind):
		case serves(traits.GroupVersion(), traits.Resource):
			apis.Kinds = apis.Kinds.With(kind)
		case kind == world.AttributesClass && serves(storagev1beta1.SchemeGroupVersion, traits.Resource):
			apis.Kinds, apis.BetaAttributes = apis.Kinds.With(kind), true
		}
	}
	return apis, failure
}

// Install makes the CRD of a snapshot kind. One that is there already is left as it is, whatever it serves.
func (a *API) Install(ctx context.Context, kind world.Kind) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	manifest, err := crds.Manifest(kind.Traits().Resource)
	if err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(a.raw.Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").
		SetHeader("Content-Type", runtime.ContentTypeYAML).SetHeader("Accept", runtime.ContentTypeJSON).Body(manifest).Do(ctx).Error())
}

// serving returns the connection to use for a kind.
func (a *API) serving(kind world.Kind, apis world.APIs) *API {
	if kind != world.AttributesClass || !apis.BetaAttributes {
		return a
	}
	beta := *a
	beta.WithWatch = a.betaAttributes
	return &beta
}
