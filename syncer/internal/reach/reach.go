// Package reach finds the way into a tenant from the host: its kubeconfig in a Secret, and its API behind a pod.
package reach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Tenant says where a tenant is on its host.
type Tenant struct {
	Host       client.Client
	HostConfig *rest.Config
	// Namespace and Name are the tenant's, and Secret is "NAME" or "NAME/KEY".
	Namespace, Name, Secret string
	// Server is the host and port that the syncer uses, and Pod the syncer's. Either may be empty.
	Server, Pod string
}

// Kubeconfig returns the configuration in the tenant's Secret, with the syncer's address for the server.
func (t Tenant) Kubeconfig(ctx context.Context) (*rest.Config, error) {
	name, key, _ := strings.Cut(t.Secret, "/")
	var secret corev1.Secret
	if err := t.Host.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: name}, &secret); err != nil {
		return nil, fmt.Errorf("reading Secret %s/%s on the host: %w", t.Namespace, name, err)
	}
	config, err := selfContained(secret.Data[cmp.Or(key, "config")])
	if err != nil {
		return nil, fmt.Errorf("key %q of Secret %s/%s: %w", cmp.Or(key, "config"), t.Namespace, name, err)
	}
	if t.Server != "" {
		config.Host = "https://" + t.Server
	}
	return config, nil
}

// selfContained takes nothing from a kubeconfig but what is in it. The tenant's owner may have written the Secret, and
// a kubeconfig can run a program or send any file of the person who uses it.
func selfContained(data []byte) (*rest.Config, error) {
	kubeconfig, err := clientcmd.Load(data)
	if err != nil {
		return nil, err
	}
	current := kubeconfig.Contexts[kubeconfig.CurrentContext]
	if current == nil || kubeconfig.Clusters[current.Cluster] == nil || kubeconfig.AuthInfos[current.AuthInfo] == nil {
		return nil, errors.New("it holds no kubeconfig with a current context")
	}
	cluster, user := kubeconfig.Clusters[current.Cluster], kubeconfig.AuthInfos[current.AuthInfo]
	if user.Exec != nil || user.AuthProvider != nil || cmp.Or(user.TokenFile, user.ClientKey, user.ClientCertificate, cluster.CertificateAuthority, cluster.ProxyURL) != "" {
		return nil, errors.New("its kubeconfig names a program, a file or a proxy, which is not followed from a Secret")
	}
	if server, err := url.Parse(cluster.Server); err != nil || server.Scheme != "https" {
		return nil, errors.New("its kubeconfig has no https server")
	}
	return &rest.Config{Host: cluster.Server, BearerToken: user.Token, TLSClientConfig: rest.TLSClientConfig{
		Insecure: cluster.InsecureSkipTLSVerify, ServerName: cluster.TLSServerName,
		CAData: cluster.CertificateAuthorityData, CertData: user.ClientCertificateData, KeyData: user.ClientKeyData,
	}}, nil
}
