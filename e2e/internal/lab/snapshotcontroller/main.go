// Command snapshotcontroller runs Kubernetes' snapshot controller for one plane, until it is killed. It opens no port.
//
// It is a process of its own because the controller finds its kinds in client-go's global scheme.
package main

import (
	"context"
	"flag"
	"log"
	"sync"
	"time"

	snapshotclient "github.com/kubernetes-csi/external-snapshotter/client/v8/clientset/versioned"
	snapshotscheme "github.com/kubernetes-csi/external-snapshotter/client/v8/clientset/versioned/scheme"
	snapshotinformers "github.com/kubernetes-csi/external-snapshotter/client/v8/informers/externalversions"
	controller "github.com/kubernetes-csi/external-snapshotter/v8/pkg/common-controller"
	"github.com/kubernetes-csi/external-snapshotter/v8/pkg/metrics"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/workqueue"
)

// These are far shorter than the controller's defaults, so that no test waits out a back-off.
const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 2 * time.Second
	resync     = 5 * time.Second
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the plane's kubeconfig `file`")
	flag.Parse()
	if err := run(context.Background(), *kubeconfig); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	coreClient, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	snapshotClient, err := snapshotclient.NewForConfig(config)
	if err != nil {
		return err
	}
	if err := snapshotscheme.AddToScheme(scheme.Scheme); err != nil {
		return err
	}

	coreFactory, snapshotFactory := informers.NewSharedInformerFactory(coreClient, resync), snapshotinformers.NewSharedInformerFactory(snapshotClient, resync)
	core, snapshots := coreFactory.Core().V1(), snapshotFactory.Snapshot().V1()
	backOff := func() workqueue.TypedRateLimiter[string] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, lastRetry)
	}
	// The nil arguments serve the two features that are off.
	const distributed, preventModeConversion, groupSnapshots = false, true, false
	common := controller.NewCSISnapshotCommonController(snapshotClient, coreClient,
		snapshots.VolumeSnapshots(), snapshots.VolumeSnapshotContents(), snapshots.VolumeSnapshotClasses(), nil, nil, nil,
		core.PersistentVolumeClaims(), core.PersistentVolumes(), nil,
		metrics.NewMetricsManager(), resync, backOff(), backOff(), nil, nil,
		distributed, preventModeConversion, groupSnapshots)
	coreFactory.Start(ctx.Done())
	snapshotFactory.Start(ctx.Done())
	const workers = 4
	common.Run(workers, ctx.Done(), &sync.WaitGroup{})
	return nil
}
