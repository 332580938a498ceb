package reach

import (
	"strings"
	"testing"
)

func TestOnlyWhatIsInTheSecretIsUsed(t *testing.T) {
	const server, token = `server: "https://localhost:8443"`, "token: secret"
	for _, test := range []struct{ cluster, user, want string }{
		{server, token, ""},
		{server, "exec: {apiVersion: client.authentication.k8s.io/v1, command: login}", "names a program"},
		{server, "auth-provider: {name: oidc}", "names a program"},
		{server, "tokenFile: token", "a file"},
		{server, "client-key: key", "a file"},
		{server + ", certificate-authority: ca", token, "a file"},
		{server + `, proxy-url: "http://localhost"`, token, "a proxy"},
		{`server: "http://localhost"`, token, "no https server"},
	} {
		config, err := selfContained([]byte("{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}], " +
			"clusters: [{name: c, cluster: {" + test.cluster + "}}], users: [{name: u, user: {" + test.user + "}}]}"))
		if test.want == "" && (err != nil || config.BearerToken != "secret") || test.want != "" && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s, %s: got %v, want %q", test.cluster, test.user, err, test.want)
		}
	}
	if _, err := selfContained(nil); err == nil {
		t.Error("an absent key is taken for a kubeconfig")
	}
}
