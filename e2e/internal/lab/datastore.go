package lab

import (
	"context"
	"errors"
	"os"
)

// Backup is a copy of a plane's datastore.
type Backup struct{ dir string }

// BackUp copies the datastore. etcd is down meanwhile; the API server stays up.
func (p *Plane) BackUp(ctx context.Context) (Backup, error) {
	dir, err := os.MkdirTemp(p.dir, "backup-")
	if err != nil {
		return Backup{}, err
	}
	p.etcd.kill()
	if err := errors.Join(os.CopyFS(dir, os.DirFS(p.dataDir)), p.startEtcd(ctx)); err != nil {
		return Backup{}, err
	}
	return Backup{dir: dir}, p.apiServer.awaitReady(ctx, answersOK(p.httpClient, p.URL()+"/readyz"))
}

// Restore brings the plane back on an older datastore, at the same address and with the same credentials.
func (p *Plane) Restore(ctx context.Context, backup Backup) error {
	if err := p.dropDatastore(); err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(p.dataDir, 0o700), os.CopyFS(p.dataDir, os.DirFS(backup.dir))); err != nil {
		return err
	}
	return p.start(ctx)
}

// StartCopy brings a backup up as a tenant of its own, beside the plane that it was taken from.
func (p *Plane) StartCopy(ctx context.Context, backup Backup) (*Plane, error) {
	restored, err := p.lab.newPlane(p.name, p.binDir, p.controllers, p.moreAPIFlags...)
	if err != nil {
		return nil, err
	}
	return restored, restored.Restore(ctx, backup)
}

// Wipe brings the plane back on an empty datastore, at the same address and with the same credentials.
func (p *Plane) Wipe(ctx context.Context) error {
	if err := p.dropDatastore(); err != nil {
		return err
	}
	return p.start(ctx)
}
