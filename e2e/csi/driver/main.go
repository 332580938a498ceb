// Command driver is a CSI driver for one node. Its disks are directories, and a snapshot is a copy of one.
//
// The lab's provisioner cannot serve here: it does not speak CSI, so no kubelet can mount its volumes.
package main

import (
	"flag"
	"log"
	"net"
	"path/filepath"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

func main() {
	socket := flag.String("socket", "", "the socket's `path`, in the kubelet's plugins_registry folder")
	data := flag.String("data", "", "the `folder` that holds the folders disks and snapshots")
	flag.Parse()

	listener, err := net.Listen("unix", *socket)
	if err != nil {
		log.Fatal(err)
	}
	disks, snapshots := filepath.Join(*data, "disks"), filepath.Join(*data, "snapshots")
	server := grpc.NewServer()
	registration.RegisterRegistrationServer(server, registrar{})
	csi.RegisterIdentityServer(server, identity{})
	csi.RegisterControllerServer(server, controller{disks: disks, snapshots: snapshots})
	csi.RegisterNodeServer(server, node{disks: disks})
	log.Fatal(server.Serve(listener))
}
