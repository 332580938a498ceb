// Package cluster talks to the two API servers: it mirrors them, reads them and applies writes to them.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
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
	Side world.Side
	raw  rest.Interface
}

// Connect prepares a connection. It sends nothing.
func Connect(side world.Side, config *rest.Config) (*API, error) {
	config = rest.CopyConfig(config)
	// The number of workers bounds our requests, and the server's own fairness does the rest.
	config.QPS = -1
	config.UserAgent = "volbridge"
	config.WarningHandler = rest.NoWarnings{}
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, storagev1.AddToScheme, authorizationv1.AddToScheme, coordinationv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	typed, err := client.NewWithWatch(config, client.Options{HTTPClient: httpClient, Scheme: scheme, Mapper: staticMapper()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	core, err := corev1client.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	return &API{WithWatch: typed, Side: side, raw: core.RESTClient()}, nil
}

// staticMapper spares us discovery: every supported release serves these kinds.
func staticMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []string{"PersistentVolumeClaim", "Event", "Pod"} {
		mapper.Add(corev1.SchemeGroupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	for _, kind := range []string{"PersistentVolume", "Namespace", "Node"} {
		mapper.Add(corev1.SchemeGroupVersion.WithKind(kind), meta.RESTScopeRoot)
	}
	mapper.Add(storagev1.SchemeGroupVersion.WithKind("StorageClass"), meta.RESTScopeRoot)
	mapper.Add(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), meta.RESTScopeRoot)
	mapper.Add(coordinationv1.SchemeGroupVersion.WithKind("Lease"), meta.RESTScopeNamespace)
	return mapper
}

// Minor returns the server's minor version, once the server is ready. Before that it may deny rights that we have.
func (a *API) Minor(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	get := func(path string) ([]byte, error) {
		return a.raw.Get().AbsPath(path).SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0).DoRaw(ctx)
	}
	switch _, err := get("/readyz"); {
	case errors.As(err, new(*url.Error)):
		return 0, fmt.Errorf("the %s's API cannot be reached: %w", a.Side, err)
	case apierrors.IsUnauthorized(err):
		return 0, fmt.Errorf("the %s's API does not accept the credentials in its kubeconfig", a.Side)
	case err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err):
		// An unready server answers with a page of checks.
		firstLine, _, _ := strings.Cut(err.Error(), ` ("[`)
		return 0, fmt.Errorf("the %s's API is not ready: %s", a.Side, firstLine)
	}
	body, err := get("/version")
	var info version.Info
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return 0, fmt.Errorf("reading the %s's version: %w", a.Side, err)
	}
	// Builds from source have no GitVersion to speak of, and managed clusters add a "+" to Minor.
	parsed, err := utilversion.ParseMajorMinor(info.Major + "." + strings.TrimSuffix(info.Minor, "+"))
	if err != nil {
		if parsed, err = utilversion.ParseGeneric(info.GitVersion); err != nil {
			return 0, fmt.Errorf("reading the %s's version: %w", a.Side, err)
		}
	}
	return int(parsed.Minor()), nil
}
