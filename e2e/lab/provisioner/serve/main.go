// Command serve runs the lab's provisioner for one host, until it is killed.
//
// It is a process of its own because the provisioner library writes to client-go's global scheme when it starts,
// which would race with every other client in the lab.
package main

import (
	"context"
	"flag"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/volbridge/volbridge/e2e/lab/provisioner"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the host's kubeconfig `file`")
	disks := flag.String("disks", "", "the `folder` that holds the disks")
	flag.Parse()

	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	config.QPS, config.ContentType = -1, runtime.ContentTypeProtobuf
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		log.Fatal(err)
	}
	if err := provisioner.Start(context.Background(), clientset, provisioner.Disks{Dir: *disks}); err != nil {
		log.Fatal(err)
	}
	select {}
}
