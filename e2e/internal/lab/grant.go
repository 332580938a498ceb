package lab

import (
	"context"
	"errors"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Grant is a syncer's ClusterRoleBinding, which lets it manage volumes and classes.
type Grant struct {
	host    *Plane
	user    string
	binding *rbacv1.ClusterRoleBinding
	rules   []rbacv1.PolicyRule
}

// LeaseRule lets a syncer hold its Lease.
func LeaseRule() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{coordinationv1.GroupName}, Resources: []string{"leases"}, Verbs: []string{"get", "create", "update"}}
}

// AsServiceAccount is As with the rights that the chart gives for volume sync: a Role, and a Grant that can be taken away.
func (s *Syncer) AsServiceAccount(ctx context.Context, name string) (*Syncer, *Grant, error) {
	options := s.SyncerOptions
	options.Role = append(ClaimsRole(), LeaseRule())
	other, err := s.variant(ctx, options, name)
	if err != nil {
		return nil, nil, err
	}
	manage, meta := []string{"get", "list", "watch", "create", "patch", "delete"}, metav1.ObjectMeta{Name: name}
	grant := &Grant{
		host: s.Host.Plane, user: other.HostIdentity.User,
		rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"persistentvolumes"}, Verbs: manage},
			{APIGroups: []string{storagev1.GroupName}, Resources: []string{"storageclasses"}, Verbs: manage},
		},
		binding: &rbacv1.ClusterRoleBinding{
			ObjectMeta: meta,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.HostNamespace, Name: name}},
		},
	}
	return other, grant, errors.Join(s.Host.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: grant.rules}), grant.Give(ctx))
}

// Give makes the binding, and returns once it is in force.
func (g *Grant) Give(ctx context.Context) error {
	if err := g.host.Create(ctx, g.binding.DeepCopy()); err != nil {
		return err
	}
	return Eventually(ctx, time.Minute, g.host.grants(g.user, metav1.NamespaceAll, g.rules[0]))
}

// Revoke deletes the binding, and returns once it is no longer in force.
func (g *Grant) Revoke(ctx context.Context) error {
	if err := g.host.Client.Delete(ctx, g.binding.DeepCopy()); err != nil {
		return err
	}
	return Eventually(ctx, time.Minute, func(ctx context.Context) error {
		if g.host.grants(g.user, metav1.NamespaceAll, g.rules[0])(ctx) == nil {
			return errors.New("the binding is still in force")
		}
		return nil
	})
}
