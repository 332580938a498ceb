package e2e

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// is fails unless a command succeeded, and its output is just this.
func (a answer) is(want string) error {
	return errors.Join(a.says(0), same("the output", a.stdout, want))
}

// The steps build on each other.
func TestCommandsServeAScript(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	settings := w.keeping("{for: 1h}")
	w.startWith(settings)
	ofDB := manifest.Labelled("app", "db")
	db, _ := w.bindWithData("db", ofDB), w.bindWithData("web", manifest.Labelled("app", "web"))
	w.awaitSettled()
	in := " -n " + w.namespace
	for _, run := range []func(string) answer{func(line string) answer { return w.inspect(line) }, w.inTenant} {
		w.must(run("status pvc -l app=db -o name --request-timeout 1m" + in).is("persistentvolumeclaim/db\n"))
		w.must(run("status pvc -l app -o jsonpath={.items[*].name},{.totals.boundBytes}" + in).is("db web,2147483648"))
		w.must(same("rows", strings.Count(run("status --no-headers"+in).stdout, "\n"), 2))
	}
	w.must(w.inspect("status --request-timeout 1ns").says(1, "deadline exceeded"))
	w.must(hidesIn(w.asDeveloper()("status").stdout, "Note"))
	ofTenant := "-n " + w.syncer.HostNamespace + " --exit-code "
	w.await(func(context.Context) error {
		return w.tenantsOfHost(ofTenant + "-o name").is(w.syncer.HostNamespace + "/" + w.syncer.Name + "\n")
	})
	w.must(w.tenantsOfHost("-n elsewhere -A --no-headers").says(0, w.syncer.Name))

	// A selector goes by the labels that a missing PVC had.
	lost, unwanted := w.bindWithData("lost", ofDB), w.bindWithData("unwanted", manifest.Labelled("app", "junk"))
	w.deleteKept(db)
	w.stop()
	w.must(w.tenantsOfHost(ofTenant).says(1, "stopped"))
	w.forget(lost.Claim, lost.Volume, unwanted.Claim, unwanted.Volume)
	w.startWith(settings)
	w.must(w.inspect("prune"+in).says(0, "PVC "+w.namespace+"/lost"))
	w.must(w.inspect("recover -l app=db -o name" + in).is("persistentvolumeclaim/lost\n"))
	w.must(w.inspect("prune -l app=junk --yes -o jsonpath={.items[*].name},{.items[*].done}" + in).is("unwanted,true"))
	w.must(errors.Join(w.intact(lost)(t.Context()), w.inspect("undelete -l app=web -o jsonpath={.items}"+in).is("[]")))

	var undeleted struct {
		Items []struct {
			Kind, Namespace, Name string
			Done                  bool
		}
	}
	w.must(w.inspect("undelete -l app=db --yes -o json" + in).decode(&undeleted))
	w.must(errors.Join(same("items", len(undeleted.Items), 1), w.isBoundTo("db", db)))
	item := undeleted.Items[0]
	w.must(same("the item", []any{item.Kind, item.Namespace, item.Name, item.Done}, []any{"PersistentVolumeClaim", w.namespace, "db", true}))
	w.must(w.routeTo(w.inNewNamespace()).transfer("move -l app=web --yes -o name").is("persistentvolumeclaim/web\n"))
}
