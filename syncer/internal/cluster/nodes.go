package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// FindVirtualNode notes in env a node of the tenant's that stands for a whole cluster, where the settings name none.
// Once one is known it stays so: its maker may be creating it again.
func (a *API) FindVirtualNode(ctx context.Context, env *view.Env) error {
	if env.VirtualNode.Exists() || env.Names.Naming != config.NamingSame {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, known := range translate.KnownVirtualNodes() {
		var nodes corev1.NodeList
		switch err := a.List(ctx, &nodes, client.MatchingLabels(known)); {
		case apierrors.IsForbidden(err):
			return nil
		case err != nil:
			return fmt.Errorf("listing the virtual cluster's nodes: %w", err)
		case len(nodes.Items) > 0:
			env.VirtualNode = known
			return nil
		}
	}
	return nil
}
