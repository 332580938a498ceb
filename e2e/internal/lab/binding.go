package lab

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Binding is a Bound claim and its volume, on both sides.
type Binding struct {
	Claim, HostClaim   *corev1.PersistentVolumeClaim
	Volume, HostVolume *corev1.PersistentVolume
}

// HostClaim returns an object with only the name of the claim's counterpart, ready for Refresh or CheckGone.
func (s *Syncer) HostClaim(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	key := s.HostClaimKey(client.ObjectKeyFromObject(claim))
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
}

// ReadBinding fails unless the tenant's claim is Bound on both sides, to the same disk.
func (s *Syncer) ReadBinding(ctx context.Context, claim *corev1.PersistentVolumeClaim) (Binding, error) {
	b := Binding{Claim: claim.DeepCopy(), HostClaim: s.HostClaim(claim)}
	var tenantErr, hostErr error
	b.Volume, tenantErr = s.Tenant.BoundVolume(ctx, b.Claim)
	b.HostVolume, hostErr = s.Host.BoundVolume(ctx, b.HostClaim)
	if err := errors.Join(tenantErr, hostErr); err != nil {
		return Binding{}, err
	}
	isRenamed := b.Volume.Spec.CSI != nil && b.Volume.Spec.CSI.VolumeAttributes["volbridge.io/host-volume"] == b.HostVolume.Name
	if !isRenamed && b.HostVolume.Name != b.Volume.Name && b.HostVolume.Name != s.PrivateName(b.Volume.Name) {
		return Binding{}, fmt.Errorf("%s has volume %s, but the host's has %s", s.Tenant.Describe(claim), b.Volume.Name, b.HostVolume.Name)
	}
	return b, nil
}

// CheckNothingLeft fails while any part of the binding, or its disk, exists.
func (s *Syncer) CheckNothingLeft(ctx context.Context, b Binding) error {
	if s.Host.Disks.Exists(b.HostVolume.Name) {
		return fmt.Errorf("the disk of %s exists", s.Host.Describe(b.HostVolume))
	}
	return errors.Join(
		s.Tenant.CheckGone(ctx, b.Claim), s.Tenant.CheckGone(ctx, b.Volume),
		s.Host.CheckGone(ctx, b.HostClaim), s.Host.CheckGone(ctx, b.HostVolume),
	)
}

// BoundVolume refreshes the claim, and returns its volume if the two are Bound to each other as a scheduler sees it.
func (p *Plane) BoundVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, error) {
	if err := p.Refresh(ctx, claim); err != nil {
		return nil, err
	}
	if claim.Status.Phase != corev1.ClaimBound {
		return nil, fmt.Errorf("%s is %s, with conditions %+v", p.Describe(claim), claim.Status.Phase, claim.Status.Conditions)
	}
	if !metav1.HasAnnotation(claim.ObjectMeta, "pv.kubernetes.io/bind-completed") {
		return nil, fmt.Errorf("%s is Bound, but not marked bind-completed", p.Describe(claim))
	}
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName}}
	if err := p.Refresh(ctx, volume); err != nil {
		return nil, err
	}
	if ref := volume.Spec.ClaimRef; volume.Status.Phase != corev1.VolumeBound || ref == nil || ref.UID != claim.UID {
		return nil, fmt.Errorf("%s is %s, with claimRef %v", p.Describe(volume), volume.Status.Phase, ref)
	}
	return volume, nil
}
