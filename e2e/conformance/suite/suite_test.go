// Package suite is Kubernetes' own storage suite for external drivers, without the rest of its e2e tests.
package suite

import (
	"flag"
	"fmt"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/kubernetes/test/e2e/framework"
	"k8s.io/kubernetes/test/e2e/framework/config"
	_ "k8s.io/kubernetes/test/e2e/storage/external" // It adds -storage.testdriver, which defines the specs.
	"k8s.io/kubernetes/test/utils/image"
)

func TestMain(m *testing.M) {
	config.CopyFlags(config.Flags, flag.CommandLine)
	framework.RegisterCommonFlags(flag.CommandLine)
	framework.RegisterClusterFlags(flag.CommandLine)
	printImages := flag.Bool("pod-images", false, "print the images that the specs' pods run, and end")
	flag.Parse()
	if *printImages {
		for _, id := range []image.ImageID{image.BusyBox, image.Agnhost, image.GlibcDnsTesting, image.Nginx, image.Pause} {
			fmt.Println(image.GetE2EImage(id))
		}
		return
	}
	framework.AfterReadingAllFlags(&framework.TestContext)
	m.Run()
}

func TestStorage(t *testing.T) {
	gomega.RegisterFailHandler(framework.Fail)
	suite, reporter := framework.CreateGinkgoConfig()
	ginkgo.RunSpecs(t, "Storage", suite, reporter)
}
