package translate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/config"
)

func TestWhoHasSigned(t *testing.T) {
	east := Tenant{Name: "east", HostNamespace: "home", Naming: config.NamingSame}
	shown := func() *corev1.PersistentVolume {
		return NewCopy(&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pvc-1"}}, "")
	}
	for name, test := range map[string]struct {
		obj  metav1.Object
		act  func(metav1.Object)
		want string
	}{
		"a held claim":                       {&corev1.PersistentVolumeClaim{}, east.AddFinalizers, "home-x-east"},
		"a claim under vCluster's names":     {&corev1.PersistentVolumeClaim{}, vc().AddFinalizers, ""},
		"a claim that is being deleted":      {&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: new(metav1.Now())}}, east.AddFinalizers, ""},
		"a copy":                             {shown(), east.Sign, "home-x-east"},
		"a copy under vCluster's names":      {shown(), vc().Sign, ""},
		"a user's volume made from the copy": {shown(), func(obj metav1.Object) { east.Sign(obj); obj.SetName("mine") }, ""},
	} {
		test.act(test.obj)
		if got := SignerOf(test.obj); got != test.want || east.IsAnothers(test.obj) || vc().IsAnothers(test.obj) != (test.want != "") {
			t.Errorf("%s is signed by %q, want %q", name, got, test.want)
		}
	}
}
