package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const moveCount = 200

// moves takes turns at binding claims, and at moving those to another virtual cluster. The time is the whole command's.
func (b *bench) moves(ctx context.Context) error {
	target, err := b.syncer.Neighbour(ctx, "target")
	if err != nil {
		return err
	}
	if err := errors.Join(target.Tenant.Create(ctx, manifest.Namespace(namespace)), target.Start(ctx, "")); err != nil {
		return err
	}
	var binding, moving []time.Duration
	for round := range 3 {
		took, err := bind(ctx, b.syncer.Tenant, fmt.Sprint("round", round), moveCount)
		if err = errors.Join(err, rest(ctx, 2*time.Second)); err != nil {
			return err
		}
		started := time.Now()
		_, err = b.syncer.Command(ctx, "move", "--all", "--yes", "--to-host-namespace", target.HostNamespace, "--to-virtual-kubeconfig", target.TenantIdentity.Kubeconfig)
		binding, moving = append(binding, took), append(moving, time.Since(started))
		if err = errors.Join(err, rest(ctx, 2*time.Second)); err != nil {
			return err
		}
	}
	b.record("Moving 200 claims, over binding them, medians", median(moving).Seconds()/median(binding).Seconds(), 3, "%s against %s", rounded(median(moving)), rounded(median(binding)))
	return errors.Join(target.Stop(ctx), target.Check())
}
