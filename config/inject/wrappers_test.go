package inject_test

import (
	"os"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/inject"
)

const argoSource = "{chart: vcluster, targetRevision: 0.36.1, helm: {%s}}"

func TestATemplateDoesNotFillInWhatIsLeftToHelm(t *testing.T) {
	applicationSet := "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nspec:\n  template: {spec: {source: " + strings.Replace(argoSource, "%s", "", 1) + "}}\n"
	for wrapper, want := range map[string]string{
		applicationSet:                          `secretName: "vc-{{ .Release.Name }}"`,
		applicationSet + "  goTemplate: true\n": "secretName: \"vc-{{`{{ .Release.Name }}`}}\"",
		"releases: [{name: dev, chart: loft/vcluster, version: 0.36.1}]": "secretName: vc-dev",
	} {
		wantText(t, string(injected(t, wrapper, inject.Options{}).Data), []string{want}, nil)
	}
	const template = "apiVersion: management.loft.sh/v1\nkind: VirtualClusterTemplate\nspec: {template: {helmRelease: {chart: {version: 0.36.1}}}}"
	if _, err := inject.Inject("-", []byte(template), inject.Options{}); err == nil || !strings.Contains(err.Error(), "is a template") {
		t.Errorf("got %v", err)
	}
	wantText(t, string(injected(t, template, inject.Options{Chart: true}).Data), []string{"values: |", "settings-for-chart"}, nil)
}

func TestValuesFromOtherLayersAreCarriedAndOverruled(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("base.yaml", []byte("sync: {toHost: {persistentVolumes: {enabled: true}}}\ncontrolPlane: {statefulSet: {sidecarContainers: [{name: shipper}]}}"), 0o600))
	application := "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source: " +
		strings.Replace(argoSource, "%s", "valueFiles: [$ops/base.yaml], parameters: [{name: sync.toHost.storageClasses.enabled, value: 'true'}]", 1)
	result, err := inject.Inject("app.yaml", []byte(application), inject.Options{})
	must(t, err)
	wantText(t, string(result.Data), []string{
		"name: sync.toHost.storageClasses.enabled value: 'false'", "persistentVolumes: enabled: false", "- name: shipper - name: volbridge",
		"persistentVolumes: enabled: true storageClasses: enabled: true",
	}, nil)

	must(t, os.WriteFile("last.yaml", []byte("sync: {toHost: {persistentVolumes: {enabled: true}}}"), 0o600))
	_, err = inject.Inject("kustomization.yaml", []byte("helmCharts: [{name: vcluster, version: 0.36.1, additionalValuesFiles: [last.yaml]}]"), inject.Options{})
	if err == nil || !strings.Contains(err.Error(), "last.yaml have to change too") {
		t.Errorf("got %v", err)
	}
}
