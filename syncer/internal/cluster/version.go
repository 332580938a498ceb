package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
)

// Minor returns the server's minor version, once the server is ready. Before that it may deny rights that we have.
func (a *API) Minor(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	get := func(path string) ([]byte, error) {
		return a.raw.Get().AbsPath(path).SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0).DoRaw(ctx)
	}
	switch _, err := get("/readyz"); {
	case errors.As(err, new(*url.Error)):
		return 0, fmt.Errorf("the %s's API cannot be reached: %w", a.Side.Noun(), err)
	case apierrors.IsUnauthorized(err):
		return 0, fmt.Errorf("the %s's API does not accept the credentials in its kubeconfig", a.Side.Noun())
	case err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err):
		// An unready server answers with a page of checks.
		firstLine, _, _ := strings.Cut(err.Error(), ` ("[`)
		return 0, fmt.Errorf("the %s's API is not ready: %s", a.Side.Noun(), firstLine)
	}
	body, err := get("/version")
	var info version.Info
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	// Builds from source have no GitVersion to speak of, and managed clusters add a "+" to Minor.
	parsed, parseErr := utilversion.ParseMajorMinor(info.Major + "." + strings.TrimSuffix(info.Minor, "+"))
	if parseErr != nil {
		parsed, parseErr = utilversion.ParseGeneric(info.GitVersion)
	}
	if err := cmp.Or(err, parseErr); err != nil {
		return 0, fmt.Errorf("reading the %s's version: %w", a.Side.Noun(), err)
	}
	return int(parsed.Minor()), nil
}
