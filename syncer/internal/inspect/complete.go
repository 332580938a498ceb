package inspect

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
)

// Complete returns the ways to finish an argument that names an object. args are the arguments before it.
func Complete(ctx context.Context, table kind.Table, tenant func() (*cluster.API, error), args []string, partial, namespace string) ([]string, error) {
	kindName, _, hasKind := strings.Cut(partial, "/")
	prefix := kindName + "/"
	if len(args) > 0 && !strings.Contains(args[0], "/") {
		kindName, prefix, hasKind = args[0], "", true
	}
	var words []string
	if !hasKind {
		for _, k := range table.Ranked() {
			words = append(words, k.Short+"/")
		}
	} else {
		k, err := table.KindNamed(kindName)
		if err != nil {
			return nil, err
		}
		api, err := tenant()
		if err != nil {
			return nil, err
		}
		if _, err := api.ListEach(ctx, k.List, func(obj client.Object) { words = append(words, prefix+obj.GetName()) }, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, partial) || slices.Contains(args, word) }), nil
}

// Namespaces returns the names of the tenant's namespaces that start with partial.
func Namespaces(ctx context.Context, tenant *cluster.API, partial string) ([]string, error) {
	var names []string
	_, err := tenant.ListEach(ctx, &corev1.NamespaceList{}, func(obj client.Object) { names = append(names, obj.GetName()) })
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, partial) }), err
}
