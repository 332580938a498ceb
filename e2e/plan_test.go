package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestPlanPrintsTheFirstWritesOfRun(t *testing.T) {
	inPrivate(t, []setup{volumeSync}, func(w *world) {
		growing, doomed := w.bind("growing", manifest.OfClass(lab.DefaultClass)), w.bind("doomed")
		w.awaitSettled()
		w.must(same("a settled plan", w.inspect("plan --exit-code").stdout, "There is nothing to do.\n"))
		w.stop()

		class := w.staticClass()
		w.tenant.create(w.staticVolume("spare", class.Name))
		w.claim("new", manifest.OfClass(lab.RetainClass))
		w.claim("typo", manifest.OfClass("standrad"))
		w.request(growing.Claim, "2Gi")
		w.tenant.remove(doomed.Claim)
		w.tenant.awaitState(doomed.Claim, func() error { return same("finalizers", doomed.Claim.Finalizers, []string{syncFinalizer}) })
		before := w.writes()

		text := w.inspect("plan --exit-code")
		changes, deletions, _ := strings.Cut(text.stdout, "DELETIONS")
		w.must(text.says(1, "pvc/typo -n "+w.namespace+" ClassNotFound", "3 to create, 5 to change, 1 to delete."))
		w.must(answer{stdout: changes}.says(0, "+ storageClassName: retained", "- storage: 1Gi + storage: 2Gi", "Later writes depend on the host's answer"))
		w.must(answer{stdout: deletions}.says(0, "delete host claim "+doomed.HostClaim.Namespace+"/"+doomed.HostClaim.Name, "deletes the disk and its data"))
		planned := w.plannedWrites()
		w.must(same("writes by plan", w.writes().since(before), nil))

		w.start()
		inPlanWords := strings.NewReplacer("patch", "change", "update", "change")
		w.await(func(context.Context) error {
			after := w.writes()
			made := map[string][]string{}
			for side, requests := range map[string][]lab.Request{"tenant": after.tenant[len(before.tenant):], "host": after.host[len(before.host):]} {
				for _, request := range requests {
					resource, subresource, _ := strings.Cut(request.Resource, "/")
					if object := strings.Join([]string{side, resource, request.Namespace, request.Name}, " "); len(made[object]) < len(planned[object]) {
						made[object] = append(made[object], strings.TrimSpace(inPlanWords.Replace(request.Verb)+" "+subresource))
					} else if side == "host" && planned[object] == nil {
						made[object] = []string{request.Verb}
					}
				}
			}
			return same("the first writes to each object", made, planned)
		})
	})
}

// plannedWrites returns the verbs that plan prints for each object.
func (w *world) plannedWrites() map[string][]string {
	w.t.Helper()
	var plan struct {
		Items []struct {
			Writes []struct{ Verb, Side, Kind, Namespace, Name string }
		}
	}
	w.must(w.inspect("plan -o json").decode(&plan))
	resources := map[string]string{"PersistentVolumeClaim": "persistentvolumeclaims", "PersistentVolume": "persistentvolumes", "StorageClass": "storageclasses"}
	planned := map[string][]string{}
	for _, item := range plan.Items {
		for _, write := range item.Writes {
			object := strings.Join([]string{write.Side, resources[write.Kind], write.Namespace, write.Name}, " ")
			planned[object] = append(planned[object], write.Verb)
		}
	}
	return planned
}

func TestPlanShowsWhatOtherSettingsWouldDo(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		// A pipe can be read only once.
		cmd := w.inspectCommand(w.t.Context(), "plan sc --config /dev/stdin")
		cmd.Stdin = strings.NewReader(settingsFile("\nsync: {fromHost: {storageClasses: {mappings: {byName: {retained: safe}}}}}"))
		w.must(w.answerOf(cmd).says(0, "create tenant class safe", "+reclaimPolicy: Retain", "DELETIONS", "delete tenant class standard"))
		w.must(w.tenant.absent(classNamed("safe"))(w.t.Context()))
	})
}
