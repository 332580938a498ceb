package lint

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/catalog"
)

func parse(t testing.TB, release string) catalog.Target {
	t.Helper()
	parsed, err := catalog.ParseTarget(release)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func check(t *testing.T, release, text string) Report {
	t.Helper()
	report, err := Check([]string{"-"}, Options{For: parse(t, release), Stdin: strings.NewReader(text)})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func BenchmarkThousandFiles(b *testing.B) {
	const text = `sync:
  persistentvolumes:
    enabled: true
  nodes: {enabled: true, syncAllNodes: true}
  ingresses: {enabled: true}
  toHost: {storageClasses: {enabled: true}}
vcluster:
  image: rancher/k3s:v1.29.0-k3s1
  resources: {limits: {memory: 2Gi}, requests: {cpu: 200m, memory: 256Mi}}
syncer:
  extraArgs: [--tls-san=a.example.com, --out-kube-config-server=https://a.example.com]
  storage: {size: 10Gi, className: fast}
ingress: {enabled: true, host: a.example.com, annotations: {a: b}}
isolation: {enabled: true, resourceQuota: {quota: {requests.cpu: 10, requests.storage: 100Gi}}}
`
	const files = 1000
	b.Chdir(b.TempDir())
	for i := range files {
		if err := os.WriteFile(fmt.Sprintf("%d.yaml", i), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for name, release := range map[string]catalog.Target{"old": parse(b, "vcluster@0.19.5"), "new": parse(b, "vcluster@0.36"), "any": {}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if report, err := Check([]string{"."}, Options{For: release}); err != nil || report.files != files {
					b.Fatal(err, report.files)
				}
			}
		})
	}
}
