package lab

import (
	"context"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Identity is a way into a plane.
type Identity struct {
	// User is the name in the audit log.
	User string
	// Kubeconfig is a file's path.
	Kubeconfig string
}

// RESTConfig returns an unthrottled client configuration.
func (i Identity) RESTConfig() (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags("", i.Kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return config, nil
}

// AddAdmin returns a user who may do anything, also after the datastore is lost.
func (p *Plane) AddAdmin(user string) (Identity, error) {
	pair, err := p.authority.issueAdmin(user)
	if err != nil {
		return Identity{}, err
	}
	return p.writeKubeconfig(user, &clientcmdapi.AuthInfo{ClientCertificateData: pair.cert, ClientKeyData: pair.key})
}

// AddServiceAccount returns a service account whose only rights are a Role with the given rules, in its namespace.
func (p *Plane) AddServiceAccount(ctx context.Context, key client.ObjectKey, rules []rbacv1.PolicyRule) (Identity, error) {
	meta := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}
	account := &corev1.ServiceAccount{ObjectMeta: meta}
	role := &rbacv1.Role{ObjectMeta: meta, Rules: rules}
	binding := &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: key.Namespace, Name: key.Name}},
	}
	if err := p.Create(ctx, account, role, binding); err != nil {
		return Identity{}, err
	}
	return p.ActAs(ctx, key, rules)
}

// ActAs returns a service account that exists, once the plane lets it do what the given rules say.
func (p *Plane) ActAs(ctx context.Context, key client.ObjectKey, rules []rbacv1.PolicyRule) (Identity, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	token := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64((7 * 24 * time.Hour).Seconds()))},
	}
	if err := p.Client.SubResource("token").Create(ctx, account, token); err != nil {
		return Identity{}, fmt.Errorf("get a token for %s: %w", key, err)
	}
	user := "system:serviceaccount:" + key.Namespace + ":" + key.Name
	// The authorizer reads bindings from a cache, and a syncer asks for its rights as soon as it starts.
	for _, rule := range rules {
		if err := Eventually(ctx, time.Minute, p.grants(user, key.Namespace, rule)); err != nil {
			return Identity{}, err
		}
	}
	return p.writeKubeconfig(user, &clientcmdapi.AuthInfo{Token: token.Status.Token})
}

func (p *Plane) grants(user, namespace string, rule rbacv1.PolicyRule) func(context.Context) error {
	return func(ctx context.Context) error {
		right := &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0],
		}
		review := &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: right},
		}
		if err := p.Client.Create(ctx, review); err != nil {
			return err
		}
		if !review.Status.Allowed {
			return fmt.Errorf("%s may not %s %s", user, right.Verb, right.Resource)
		}
		return nil
	}
}

func (p *Plane) writeKubeconfig(user string, credentials *clientcmdapi.AuthInfo) (Identity, error) {
	identity := Identity{User: user, Kubeconfig: p.path(strings.ReplaceAll(user, ":", "-") + ".kubeconfig")}
	return identity, p.writeKubeconfigFor(identity, p.URL(), credentials)
}

func (p *Plane) writeKubeconfigFor(identity Identity, server string, credentials *clientcmdapi.AuthInfo) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{p.name: {Server: server, CertificateAuthorityData: p.authority.certPEM()}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{identity.User: credentials},
		Contexts:       map[string]*clientcmdapi.Context{p.name: {Cluster: p.name, AuthInfo: identity.User}},
		CurrentContext: p.name,
	}, identity.Kubeconfig)
}
