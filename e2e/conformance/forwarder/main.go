// Command forwarder runs a tenant's pods on a one-node host, as vCluster does by default: the host's scheduler places them.
// It does only what Kubernetes' storage suite needs. It names claims by vCluster's rule, and knows nothing else of volbridge.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

type forwarder struct {
	host, tenant    kubernetes.Interface
	name, namespace string
}

func main() {
	var f forwarder
	hostFile := flag.String("host-kubeconfig", "", "the host's kubeconfig `file`")
	tenantFile := flag.String("tenant-kubeconfig", "", "the tenant's kubeconfig `file`")
	node := flag.String("node", "", "the `name` of the host's node")
	flag.StringVar(&f.name, "name", "", "the tenant's `name`")
	flag.StringVar(&f.namespace, "host-namespace", "", "the tenant's `namespace` on the host")
	flag.Parse()

	host := load(*hostFile)
	f.host, f.tenant = kubernetes.NewForConfigOrDie(host), kubernetes.NewForConfigOrDie(load(*tenantFile))
	go wait.UntilWithContext(context.Background(), func(ctx context.Context) {
		if err := f.syncPods(ctx); err != nil {
			log.Print(err)
		}
	}, 500*time.Millisecond)
	log.Fatal(f.serveNode(context.Background(), *node, host))
}

func load(file string) *rest.Config {
	loaded, err := clientcmd.LoadFromFile(file)
	if err != nil {
		log.Fatal(err)
	}
	config, err := clientcmd.NewDefaultClientConfig(*loaded, nil).ClientConfig()
	if err != nil {
		log.Fatal(err)
	}
	config.QPS = -1
	return config
}

func (f forwarder) hostName(namespace, name string) string {
	full := name + "-x-" + namespace + "-x-" + f.name
	if len(full) <= 63 {
		return full
	}
	return fmt.Sprintf("%s-%x", full[:52], sha256.Sum256([]byte(full)))[:63]
}
