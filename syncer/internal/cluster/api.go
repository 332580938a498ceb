// Package cluster talks to the two API servers: it mirrors them, reads them and applies writes to them.
package cluster

import (
	"fmt"
	"net/http"
	"reflect"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagev1beta1 "k8s.io/api/storage/v1beta1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/world"
)

// requestTimeout keeps a request whose reply was lost from holding a worker for ever.
const requestTimeout = 30 * time.Second

// API is a connection to one cluster.
type API struct {
	client.WithWatch
	Side           world.Side
	address        string
	raw            rest.Interface
	betaAttributes client.WithWatch
}

// Connect prepares a connection. It sends nothing.
func Connect(side world.Side, config *rest.Config) (*API, error) {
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
	api := &API{Side: side, address: config.Host, raw: core.RESTClient()}

	// A fixed list of kinds spares us discovery. The client speaks protobuf for all but the CRDs.
	stable, beta := newCatalogue(), newCatalogue()
	for _, kind := range world.Kinds() {
		obj, list := kind.New()
		stable.add(kind.Traits().GroupVersion(), kind.Traits().Namespaced, obj, list)
	}
	stable.add(corev1.SchemeGroupVersion, true, &corev1.Pod{}, &corev1.PodList{})
	stable.add(corev1.SchemeGroupVersion, false, &corev1.Namespace{}, &corev1.NamespaceList{})
	stable.add(corev1.SchemeGroupVersion, false, &corev1.Node{}, &corev1.NodeList{})
	stable.add(corev1.SchemeGroupVersion, true, &corev1.ServiceAccount{})
	stable.add(authenticationv1.SchemeGroupVersion, false, &authenticationv1.SelfSubjectReview{})
	stable.add(coordinationv1.SchemeGroupVersion, true, &coordinationv1.Lease{}, &coordinationv1.LeaseList{})
	stable.add(authorizationv1.SchemeGroupVersion, false, &authorizationv1.SelfSubjectAccessReview{})
	// The two versions are the same on the wire, so one Go type serves for both.
	beta.add(storagev1beta1.SchemeGroupVersion, false, &storagev1.VolumeAttributesClass{}, &storagev1.VolumeAttributesClassList{})
	if api.WithWatch, err = stable.client(config, httpClient); err == nil {
		api.betaAttributes, err = beta.client(config, httpClient)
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
