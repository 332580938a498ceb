package provisioner

import (
	"context"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	cachetesting "k8s.io/client-go/tools/cache/testing"
)

func TestBusyHandlerIsSparedWhatIsOutOfDate(t *testing.T) {
	claim := func(name, volume string) *corev1.PersistentVolumeClaim {
		return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeClaimSpec{VolumeName: volume}}
	}
	source := cachetesting.NewFakeControllerSource()
	source.Add(claim("first", "first"))
	informer := cache.NewSharedInformer(source, &corev1.PersistentVolumeClaim{}, 0)
	handled, resume := make(chan string, 10), make(chan struct{})
	err := onLatestVersion(informer, func(claim *corev1.PersistentVolumeClaim) {
		handled <- claim.Spec.VolumeName
		<-resume
	})
	if err != nil {
		t.Fatal(err)
	}
	go informer.RunWithContext(t.Context())
	<-handled

	source.Add(claim("edited", "old"))
	source.Modify(claim("edited", "new"))
	source.Add(claim("deleted", "deleted"))
	source.Delete(claim("deleted", "deleted"))
	source.Add(claim("last", "last"))
	err = wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, exists, err := informer.GetStore().GetByKey("last")
		return exists, err
	})
	close(resume)
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for !slices.Contains(got, "last") {
		got = append(got, <-handled)
	}
	if want := []string{"new", "last"}; !slices.Equal(slices.Compact(got), want) {
		t.Errorf("handled %q, want %q", got, want)
	}
}
