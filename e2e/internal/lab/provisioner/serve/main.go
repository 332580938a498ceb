// Command serve runs the lab's provisioner for one host, until it is killed.
//
// It is a process of its own because the provisioner library writes to client-go's global scheme when it starts,
// which would race with every other client in the lab.
package main

import (
	"context"
	"flag"
	"log"

	snapshotclient "github.com/kubernetes-csi/external-snapshotter/client/v8/clientset/versioned"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the host's kubeconfig `file`")
	disks := flag.String("disks", "", "the `folder` that holds the disks")
	snapshotter := flag.Bool("snapshotter", false, "take snapshots, instead of making disks")
	flag.Parse()

	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	config.QPS = -1
	var clients provisioner.Clients
	if clients.Snapshots, err = snapshotclient.NewForConfig(config); err != nil {
		log.Fatal(err)
	}
	config.ContentType = runtime.ContentTypeProtobuf
	if clients.Core, err = kubernetes.NewForConfig(config); err != nil {
		log.Fatal(err)
	}
	start := provisioner.Start
	if *snapshotter {
		start = provisioner.StartSnapshotter
	}
	if err := start(context.Background(), clients, provisioner.Disks{Dir: *disks}); err != nil {
		log.Fatal(err)
	}
	select {}
}
