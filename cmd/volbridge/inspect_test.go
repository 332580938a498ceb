package main

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// useKubeconfig makes a context for each way in which a server can fail. The current one is "up".
// It returns the servers' URLs.
func useKubeconfig(t *testing.T) map[string]string {
	t.Helper()
	servers := map[string]string{}
	kubeconfig := clientcmdapi.NewConfig()
	kubeconfig.CurrentContext, kubeconfig.AuthInfos["user"] = "up", &clientcmdapi.AuthInfo{Token: "token"}
	for name, handler := range map[string]http.HandlerFunc{
		"up": func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/namespaces/") {
				http.NotFound(w, r)
				return
			}
			_, _ = w.Write([]byte(`{"major":"1","minor":"34"}`))
		},
		"silent": func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			panic(http.ErrAbortHandler) // To return would answer 200, which a client that is hanging up may still read.
		},
		"strict": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"sick": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "one\ntwo\x1b[2J", http.StatusInternalServerError)
		},
		"down": nil,
	} {
		server := httptest.NewTLSServer(handler)
		if t.Cleanup(server.Close); handler == nil {
			defer server.Close()
		}
		servers[name] = server.URL
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		kubeconfig.Clusters[name] = &clientcmdapi.Cluster{Server: server.URL, CertificateAuthorityData: authority}
		kubeconfig.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: "user"}
	}
	file := filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*kubeconfig, file); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", file)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	return servers
}

func TestAClusterOutOfReachGivesOneLine(t *testing.T) {
	servers := useKubeconfig(t)
	const pair = " --name dev --host-namespace team-a "
	tenant := "--virtual-kubeconfig " + os.Getenv("KUBECONFIG") + " "
	for line, want := range map[string][]string{
		"explain --context down":                                                       {"the virtual cluster's API cannot be reached", "127.0.0.1", "connection refused"},
		"status --context silent --connect-timeout 200ms":                              {"the virtual cluster's API cannot be reached", "no answer within 200ms"},
		"recover" + pair + tenant + "--virtual-context silent --connect-timeout 200ms": {"the virtual cluster's API cannot be reached", "no answer within 200ms"},
		"status --wait --context strict":                                               {"the virtual cluster's API does not accept the credentials"},
		"explain --context sick":                                                       {"the virtual cluster's API is not ready"},
		"explain --context nowhere":                                                    {"the virtual cluster's kubeconfig", "nowhere"},
		"explain --kubeconfig missing.yaml":                                            {"the virtual cluster's kubeconfig", "missing.yaml"},
		"status --virtual-server " + servers["down"]:                                   {"the virtual cluster's API cannot be reached", servers["down"]},
		"plan" + pair:                         {"vc-dev", "--virtual-kubeconfig"},
		"tenants --context down":              {"the host's API cannot be reached", "connection refused"},
		"plan" + pair + "--host-context down": {"the host's API cannot be reached", "connection refused"},
		"explain" + pair + "--context up --host-context=nowhere ": {"the host's kubeconfig", "nowhere"},
	} {
		code, stdout, stderr := runCommand(t, line, "")
		for _, phrase := range want {
			if code != exitFailure || stdout != "" || !strings.Contains(stderr, phrase) || strings.Count(stderr, "\n") != 1 || strings.Contains(stderr, "\x1b") {
				t.Errorf("volbridge %s: exit %d, want one line with %q: %q", line, code, phrase, stdout+stderr)
			}
		}
	}
}

func TestWrongUsageOfTheInspectingCommands(t *testing.T) {
	useKubeconfig(t)
	for line, want := range map[string]string{
		"explain pod/app":                   `"pod/app" names no object`,
		"explain data":                      `"data" names no kind`,
		"explain pvc/":                      "names no object",
		"explain pvc/data other":            "names no object",
		"explain -o wide":                   "want one of text, json, yaml",
		"status --virtual-server 127.0.0.1": "must start with https://",
		"status -n Shop":                    `"Shop" is not a valid namespace`,
		"status --timeout 1m":               "--timeout needs --wait",
		"status --wait --timeout -1s":       "must not be negative",
		"status --host-context down":        "--host-namespace is required",
		"plan":                              "--host-namespace is required",
		"undelete":                          "pvc/NAME",
		"undelete pvc/data --as Data":       "Data",
		"tenants -o table":                  "want one of text, wide, json",
		"tenants -n Team":                   `"Team" is not a valid namespace`,
		"plan --name a --host-namespace b --context up": "--host-context is required",
	} {
		if code, _, stderr := runCommand(t, line, ""); code != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("volbridge %s: exit %d, want %q: %s", line, code, want, stderr)
		}
	}
}

func TestKubectlPluginNames(t *testing.T) {
	useKubeconfig(t)
	for _, test := range []struct{ program, line, want string }{
		{"/usr/bin/kubectl-volbridge", "explain --help", "kubectl volbridge explain [pvc/NAME"},
		{"kubectl-volbridge.exe", "status --nope", "Run 'kubectl volbridge status --help'"},
		{"kubectl_complete-volbridge", "explain p", "pvc/\npv/\n:6\n"},
		{"kubectl_complete-volbridge", "status --context s", "sick\nsilent\nstrict\n"},
		{"kubectl_complete-volbridge", "explain --context down pvc/", ":4\n"},
	} {
		var out strings.Builder
		execute(t.Context(), test.program, strings.Fields(test.line), strings.NewReader(""), &out, &out)
		if !strings.Contains(out.String(), test.want) {
			t.Errorf("%s %s: want %q in:\n%s", test.program, test.line, test.want, out.String())
		}
	}
}
