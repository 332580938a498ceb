package lab

import (
	"strconv"
	"strings"
)

const (
	etcdBinary              = "etcd"
	apiServerBinary         = "kube-apiserver"
	controllerManagerBinary = "kube-controller-manager"
	schedulerBinary         = "kube-scheduler"
)

const betaAttributesClassesFlag = "--runtime-config=storage.k8s.io/v1/volumeattributesclasses=false,storage.k8s.io/v1beta1/volumeattributesclasses=true"

// Files in a plane's folder.
const (
	authorityFile   = "ca.crt"
	serverCertFile  = "server.crt"
	serverKeyFile   = "server.key"
	tokenKeyFile    = "token.key"
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"
)

// Controllers go by their old names, which every release accepts.

func baseControllers() []string {
	return []string{"pvc-protection", "pv-protection", "namespace", "garbagecollector", "ephemeral-volume", "serviceaccount", "statefulset"}
}

func volumeControllers() []string {
	return []string{"persistentvolume-binder", "attachdetach", "persistentvolume-expander"}
}

func hostControllers() []string {
	return append(append(baseControllers(), volumeControllers()...), "resourcequota")
}

func (p *Plane) etcdFlags() []string {
	peerURL := "http://" + p.etcdPeerAddress.String()
	return append([]string{
		"--data-dir=" + p.dataDir,
		"--listen-client-urls=" + p.etcdURL(),
		"--advertise-client-urls=" + p.etcdURL(),
		"--listen-peer-urls=" + peerURL,
		"--initial-advertise-peer-urls=" + peerURL,
		"--initial-cluster=default=" + peerURL,
	}, p.lab.pace.etcdFlags...)
}

func (p *Plane) apiServerFlags() []string {
	return append([]string{
		"--etcd-servers=" + p.etcdURL(),
		"--bind-address=" + loopback,
		"--advertise-address=" + loopback,
		"--secure-port=" + strconv.Itoa(int(p.apiAddress.Port())),
		// A loopback address cannot be an endpoint of the kubernetes Service.
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24",
		"--cert-dir=" + p.dir,
		"--tls-cert-file=" + p.path(serverCertFile),
		"--tls-private-key-file=" + p.path(serverKeyFile),
		"--client-ca-file=" + p.path(authorityFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=" + p.URL(),
		"--service-account-key-file=" + p.path(tokenKeyFile),
		"--service-account-signing-key-file=" + p.path(tokenKeyFile),
		"--audit-policy-file=" + p.path(auditPolicyFile),
		"--audit-log-path=" + p.path(auditLogFile),
		// In megabytes: never rotate, so that the one file is the whole history.
		"--audit-log-maxsize=1000000",
	}, p.lab.pace.apiFlags...)
}

func (p *Plane) controllerManagerFlags() []string {
	return []string{
		"--kubeconfig=" + p.Admin.Kubeconfig,
		"--controllers=" + strings.Join(p.controllers, ","),
		"--secure-port=0",
		"--leader-elect=false",
		"--kube-api-qps=1000",
		"--kube-api-burst=2000",
		"--pvclaimbinder-sync-period=" + p.lab.pace.binderResync.String(),
		// It creates this folder, by default under /usr.
		"--flex-volume-plugin-dir=" + p.path("flexvolume"),
	}
}

func (p *Plane) schedulerFlags() []string {
	return []string{"--kubeconfig=" + p.Admin.Kubeconfig, "--secure-port=0", "--leader-elect=false"}
}
