package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

func TestKindIsListedAtTheVersionThatIsServed(t *testing.T) {
	// The one class that it has is named after the version that was asked for.
	mux := http.NewServeMux()
	mux.HandleFunc("/apis/storage.k8s.io/{version}/volumeattributesclasses", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion":"storage.k8s.io/%s","kind":"VolumeAttributesClassList","items":[{"metadata":{"name":%[1]q}}]}`, r.PathValue("version"))
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	api, err := Connect(view.Tenant, kinds.Table(), &rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"v1", betaVersion} {
		var got string
		served := api.serving(view.Access{Version: [2]string{view.Tenant: version}})
		_, err := served.ListEach(t.Context(), &storagev1.VolumeAttributesClassList{}, func(obj client.Object) { got = obj.GetName() })
		if err != nil || got != version {
			t.Errorf("listing at %s gives %q, and the error %v", version, got, err)
		}
	}
}
