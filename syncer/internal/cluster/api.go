// Package cluster talks to the two API servers: it mirrors them, reads them and applies writes to them.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// requestTimeout keeps a request whose reply was lost from holding a worker for ever.
const requestTimeout = 30 * time.Second

// API is a connection to one cluster.
type API struct {
	client.WithWatch
	Side  view.Side
	Kinds kind.Table
	// Dynamic is for the kinds whose version is known only once the cluster has been asked.
	Dynamic dynamic.Interface

	address string
	raw     rest.Interface
	beta    client.WithWatch
}

// Connect prepares a connection. It sends nothing.
func Connect(side view.Side, kinds kind.Table, config *rest.Config) (*API, error) {
	config = rest.CopyConfig(config)
	// The number of workers bounds our requests, and the server's own fairness does the rest.
	config.QPS = -1
	config.UserAgent = "volbridge"
	config.WarningHandler = rest.NoWarnings{}

	if side == view.Tenant {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return lettingSleep{next} })
	}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	core, coreErr := corev1client.NewForConfigAndClient(config, httpClient)
	untyped, untypedErr := dynamic.NewForConfigAndClient(config, httpClient)
	stable, stableErr := newClient(config, httpClient, kinds, "v1")
	beta, betaErr := newClient(config, httpClient, kinds, betaVersion)
	if err := cmp.Or(coreErr, untypedErr, stableErr, betaErr); err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	return &API{WithWatch: stable, Side: side, Kinds: kinds, Dynamic: untyped, address: config.Host, raw: core.RESTClient(), beta: beta}, nil
}

// Address returns the server's URL.
func (a *API) Address() string { return a.address }

// lettingSleep tells vCluster that our requests are no one's activity, so that they do not keep it from sleeping.
type lettingSleep struct{ next http.RoundTripper }

func (l lettingSleep) RoundTrip(request *http.Request) (*http.Response, error) {
	request = utilnet.CloneRequest(request)
	request.Header.Set("X-Sleep-Mode-Ignore", "true")
	return l.next.RoundTrip(request)
}

// newClient returns a client that asks for every kind at one version, in protobuf for all but the CRDs.
// A fixed list of kinds spares us discovery.
func newClient(config *rest.Config, httpClient *http.Client, kinds kind.Table, version string) (client.WithWatch, error) {
	scheme, mapper := runtime.NewScheme(), meta.NewDefaultRESTMapper(nil)
	add := func(group string, namespaced bool, obj client.Object, list ...runtime.Object) {
		groupVersion, scope := schema.GroupVersion{Group: group, Version: version}, meta.RESTScopeRoot
		if namespaced {
			scope = meta.RESTScopeNamespace
		}
		metav1.AddToGroupVersion(scheme, groupVersion)
		scheme.AddKnownTypes(groupVersion, append(list, obj)...)
		mapper.Add(groupVersion.WithKind(string(view.KindOf(obj))), scope)
	}
	for _, d := range kinds {
		add(d.Group, d.Namespaced, d.Object, d.List)
	}
	add(corev1.GroupName, true, &corev1.Pod{}, &corev1.PodList{})
	add(corev1.GroupName, false, &corev1.Namespace{}, &corev1.NamespaceList{})
	add(corev1.GroupName, false, &corev1.Node{}, &corev1.NodeList{})
	add(corev1.GroupName, true, &corev1.ServiceAccount{})
	add(corev1.GroupName, true, &corev1.Secret{}, &corev1.SecretList{})
	add(corev1.GroupName, true, &corev1.Service{}, &corev1.ServiceList{})
	add(corev1.GroupName, true, &corev1.ConfigMap{}, &corev1.ConfigMapList{})
	add(corev1.GroupName, true, &corev1.ResourceQuota{}, &corev1.ResourceQuotaList{})
	add(appsv1.GroupName, true, &appsv1.StatefulSet{}, &appsv1.StatefulSetList{})
	add(appsv1.GroupName, true, &appsv1.Deployment{}, &appsv1.DeploymentList{})
	add(authenticationv1.GroupName, false, &authenticationv1.SelfSubjectReview{})
	add(coordinationv1.GroupName, true, &coordinationv1.Lease{}, &coordinationv1.LeaseList{})
	add(authorizationv1.GroupName, false, &authorizationv1.SelfSubjectAccessReview{})
	return client.NewWithWatch(config, client.Options{HTTPClient: httpClient, Scheme: scheme, Mapper: mapper})
}

// ListEach lists page by page, so that only what use keeps piles up. empty gives the type of the list.
// It returns the version from which to watch.
func (a *API) ListEach(ctx context.Context, empty client.ObjectList, use func(client.Object), options ...client.ListOption) (version string, err error) {
	pages := pager.ListPager{PageSize: pageSize, PageFn: func(ctx context.Context, next metav1.ListOptions) (runtime.Object, error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		page := empty.DeepCopyObject().(client.ObjectList)
		err := a.List(ctx, page, append(slices.Clip(options), client.Limit(next.Limit), client.Continue(next.Continue))...)
		version = page.GetResourceVersion()
		return page, err
	}}
	err = pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		obj := item.(client.Object)
		view.TrimManagedFields(obj)
		use(obj)
		return nil
	})
	if err != nil {
		return "", err
	}
	return version, nil
}
