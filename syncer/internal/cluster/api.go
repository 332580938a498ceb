// Package cluster talks to the two API servers: it mirrors them, reads them and applies writes to them.
package cluster

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// requestTimeout keeps a request whose reply was lost from holding a worker for ever.
const requestTimeout = 30 * time.Second

// API is a connection to one cluster.
type API struct {
	client.WithWatch
	Side    view.Side
	Kinds   kind.Table
	address string
	raw     rest.Interface
	beta    client.WithWatch
	hung    *atomic.Bool
}

// Connect prepares a connection. It sends nothing.
func Connect(side view.Side, kinds kind.Table, config *rest.Config) (*API, error) {
	config = rest.CopyConfig(config)
	// The number of workers bounds our requests, and the server's own fairness does the rest.
	config.QPS = -1
	config.UserAgent = "volbridge"
	config.WarningHandler = rest.NoWarnings{}

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	core, err := corev1client.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	api := &API{Side: side, Kinds: kinds, address: config.Host, raw: core.RESTClient(), hung: new(atomic.Bool)}

	// A fixed list of kinds spares us discovery. The client speaks protobuf for all but the CRDs.
	stable, beta := newCatalogue(), newCatalogue()
	for _, d := range kinds {
		stable.add(d.GroupVersionKind().GroupVersion(), d.Namespaced, d.Object, d.List)
		if d.Beta {
			beta.add(schema.GroupVersion{Group: d.Group, Version: betaVersion}, d.Namespaced, d.Object, d.List)
		}
	}
	stable.add(corev1.SchemeGroupVersion, true, &corev1.Pod{}, &corev1.PodList{})
	stable.add(corev1.SchemeGroupVersion, false, &corev1.Namespace{}, &corev1.NamespaceList{})
	stable.add(corev1.SchemeGroupVersion, false, &corev1.Node{}, &corev1.NodeList{})
	stable.add(corev1.SchemeGroupVersion, true, &corev1.ServiceAccount{})
	stable.add(authenticationv1.SchemeGroupVersion, false, &authenticationv1.SelfSubjectReview{})
	stable.add(coordinationv1.SchemeGroupVersion, true, &coordinationv1.Lease{}, &coordinationv1.LeaseList{})
	stable.add(authorizationv1.SchemeGroupVersion, false, &authorizationv1.SelfSubjectAccessReview{})
	if api.WithWatch, err = stable.client(config, httpClient); err == nil {
		api.beta, err = beta.client(config, httpClient)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	return api, nil
}

// catalogue is the kinds that one client knows.
type catalogue struct {
	scheme *runtime.Scheme
	mapper *meta.DefaultRESTMapper
}

func newCatalogue() catalogue {
	return catalogue{runtime.NewScheme(), meta.NewDefaultRESTMapper(nil)}
}

// add takes a kind's object, and then its list if it has one.
func (c catalogue) add(version schema.GroupVersion, namespaced bool, objects ...runtime.Object) {
	metav1.AddToGroupVersion(c.scheme, version)
	c.scheme.AddKnownTypes(version, objects...)
	scope := meta.RESTScopeRoot
	if namespaced {
		scope = meta.RESTScopeNamespace
	}
	c.mapper.Add(version.WithKind(reflect.TypeOf(objects[0]).Elem().Name()), scope)
}

func (c catalogue) client(config *rest.Config, httpClient *http.Client) (client.WithWatch, error) {
	return client.NewWithWatch(config, client.Options{HTTPClient: httpClient, Scheme: c.scheme, Mapper: c.mapper})
}

// ListEach lists page by page, so that only what use keeps piles up. empty gives the type of the list.
// It returns the version from which to watch.
func (a *API) ListEach(ctx context.Context, empty client.ObjectList, use func(client.Object), options ...client.ListOption) (string, error) {
	for next := ""; ; {
		page := empty.DeepCopyObject().(client.ObjectList)
		pageCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		err := a.List(pageCtx, page, append(slices.Clip(options), client.Limit(pageSize), client.Continue(next))...)
		cancel()
		if err == nil {
			err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
				obj := item.(client.Object)
				obj.SetManagedFields(nil)
				use(obj)
				return nil
			})
		}
		if next = page.GetContinue(); err != nil || next == "" {
			return page.GetResourceVersion(), err
		}
	}
}
