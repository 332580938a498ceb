package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const betaVersion = "v1beta1"

// Discover notes in env which of the optional kinds that the settings want the cluster serves.
func (a *API) Discover(ctx context.Context, env *view.Env) error {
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
				failure = fmt.Errorf("asking the %s whether it serves %s: %w", a.Side.Noun(), version, err)
			}
		}
		return slices.ContainsFunc(lists[version].APIResources, func(r metav1.APIResource) bool { return r.Name == resource })
	}

	for _, d := range a.Kinds {
		access, stable := env.Access[d.Kind()], d.GroupVersionKind().GroupVersion()
		switch {
		case !access.Wanted && !access.Lingers, access.Version[a.Side] != "":
		case a.Side == view.Host && (access.Lingers || d.Sides == kind.TenantOnly):
		case serves(stable, d.Resource):
			access.Version[a.Side] = stable.Version
		case d.Beta && serves(schema.GroupVersion{Group: d.Group, Version: betaVersion}, d.Resource):
			access.Version[a.Side] = betaVersion
		}
		env.Access[d.Kind()] = access
	}
	return failure
}

// Install makes a CRD. One that is there already is left as it is, whatever it serves.
func (a *API) Install(ctx context.Context, crd []byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return client.IgnoreAlreadyExists(a.raw.Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").
		SetHeader("Content-Type", runtime.ContentTypeYAML).SetHeader("Accept", runtime.ContentTypeJSON).Body(crd).Do(ctx).Error())
}

// serving returns the connection to use for a kind. Its two versions are the same on the wire, so one Go type serves for both.
func (a *API) serving(access view.Access) *API {
	if access.Version[a.Side] != betaVersion {
		return a
	}
	beta := *a
	beta.WithWatch = a.beta
	return &beta
}
