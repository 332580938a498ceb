package syncer

import (
	"context"
	"errors"
	"time"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/engine"
)

const (
	reconnectDelay = time.Second
	// rightsInterval is how often we ask again for a right that the settings need and the host denies.
	rightsInterval = 10 * time.Second
)

var errRightsChanged = errors.New("our rights on the host have changed")

// RunOptions is what only Run needs.
type RunOptions struct {
	Options
	// Ready, if set, is called each time that both clusters have been read and syncing begins.
	Ready func()
}

// Run syncs until ctx ends. It waits out a cluster that cannot be reached, so its only errors are bad options.
func Run(ctx context.Context, o RunOptions) error {
	if err := o.Validate(); err != nil {
		return err
	}
	lastLogged := ""
	for {
		err := o.sync(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err.Error() != lastLogged {
			lastLogged = err.Error()
			o.logger().Warn("not syncing; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(reconnectDelay):
		}
	}
}

// sync runs under one set of connections and rights, and returns why those no longer serve.
func (o RunOptions) sync(ctx context.Context) error {
	clusters, err := o.connect(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	log := o.logger()
	if logRights(log, clusters.Env) {
		go awaitRights(ctx, clusters, cancel)
	}
	err = engine.New(clusters, log).Run(ctx, func() {
		log.Info("syncing", "name", o.Name, "hostNamespace", o.HostNamespace, "naming", string(o.Settings.Naming))
		if o.Ready != nil {
			o.Ready()
		}
	})
	return errors.Join(err, context.Cause(ctx))
}

func awaitRights(ctx context.Context, clusters *cluster.Clusters, changed func(error)) {
	for ticks := time.Tick(rightsInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if _, err := clusters.Host.Minor(ctx); err != nil {
			continue
		}
		if rights, err := clusters.Host.Rights(ctx, clusters.ClaimNamespace()); err == nil && rights != clusters.Rights {
			changed(errRightsChanged)
			return
		}
	}
}
