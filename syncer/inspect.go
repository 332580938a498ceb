package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/inspect"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// InspectOptions is what Explain, Status and Plan need. None of them changes either cluster.
// Explain and Status do without Host, and then show what the tenant has been told.
type InspectOptions struct {
	Options
	// Objects are named as kubectl names them. With none, all are meant.
	Objects []string
	// Namespace keeps to one namespace of the tenant's. Without it, a named claim is looked for in ContextNamespace.
	Namespace, ContextNamespace string
	// Selector, if set, keeps to what has some labels.
	Selector labels.Selector

	Output Output

	// showsPaused says that the host's side alone will do for a tenant that is paused.
	showsPaused bool
}

// StatusOptions is what only Status needs.
type StatusOptions struct {
	InspectOptions
	// Watch prints each change. Wait returns once nothing waits, or after Timeout.
	Watch, Wait bool
	Timeout     time.Duration
}

// ValidateObjects reports an entry of Objects that names no object.
func (o InspectOptions) ValidateObjects() error {
	_, err := o.scope()
	return err
}

// Explain prints why each named object stands as it does or, with none, why each that waits does.
func Explain(ctx context.Context, o InspectOptions) error {
	o.showsPaused = true
	_, err := printAnswer(ctx, o, (*inspect.Inspector).Explain)
	return err
}

// Status prints where each pair stands. A wait that times out prints the explanations, and is an error.
func Status(ctx context.Context, o StatusOptions) error {
	if o.showsPaused = true; o.Watch || o.Wait {
		return o.inspect(ctx, func(inspector *inspect.Inspector) error { return o.follow(ctx, inspector) })
	}
	_, err := printAnswer(ctx, o.InspectOptions, (*inspect.Inspector).Status)
	return err
}

func (o StatusOptions) follow(ctx context.Context, inspector *inspect.Inspector) error {
	show := func(inspect.Status) error { return nil }
	finish := func(status inspect.Status) error { return o.Output.Print(status) }
	if o.Watch {
		changes := &inspect.Changes{Output: o.Output}
		show, finish = changes.Print, changes.Finish
	}
	if !o.Wait {
		return inspector.Watch(ctx, show)
	}
	last, settled, err := inspector.Wait(ctx, o.Timeout, show)
	if err != nil {
		return err
	}
	if err := finish(last); err != nil || settled {
		return err
	}
	return fmt.Errorf("not settled after %s", o.Timeout)
}

// Plan prints what Run would write first, and reports whether that is anything.
func Plan(ctx context.Context, o InspectOptions) (busy bool, err error) {
	preview, err := printAnswer(ctx, o, (*inspect.Inspector).Preview)
	return preview.HasWrites(), err
}

func printAnswer[R inspect.Report](ctx context.Context, o InspectOptions, ask func(*inspect.Inspector, context.Context) (R, error)) (answer R, err error) {
	err = o.inspect(ctx, func(inspector *inspect.Inspector) (err error) {
		if answer, err = ask(inspector, ctx); err != nil {
			return err
		}
		return o.Output.Print(answer)
	})
	return answer, err
}

// CompleteObject returns the ways to finish one more entry of Objects. It needs only the tenant.
func CompleteObject(ctx context.Context, o InspectOptions, partial string) ([]string, error) {
	return inspect.Complete(ctx, kinds.Table(), o.openTenant, o.Objects, partial, cmp.Or(o.Namespace, o.ContextNamespace))
}

// CompleteNamespace returns the ways to finish the name of a namespace in the tenant.
func CompleteNamespace(ctx context.Context, o InspectOptions, partial string) ([]string, error) {
	tenant, err := o.openTenant()
	if err != nil {
		return nil, err
	}
	return inspect.Namespaces(ctx, tenant, partial)
}

func (o InspectOptions) openTenant() (*cluster.API, error) {
	config, err := o.Tenant()
	if err != nil {
		return nil, err
	}
	return cluster.Connect(view.Tenant, kinds.Table(), config)
}

func (o InspectOptions) scope() (inspect.Scope, error) {
	scope, err := inspect.ParseScope(kinds.Table(), o.Objects, o.Namespace, cmp.Or(o.ContextNamespace, metav1.NamespaceDefault))
	if scope.Selector = o.Selector; o.Selector != nil && len(scope.Named) > 0 {
		err = errNamesAndSelector
	}
	return scope, err
}

// inspect keeps every error to one line, since it may quote a server or a user.
func (o InspectOptions) inspect(ctx context.Context, use func(*inspect.Inspector) error) error {
	inspector, err := o.newInspector(ctx)
	if err == nil {
		err = use(inspector)
	}
	if err != nil && words.Printable(err.Error()) != err.Error() {
		return errors.New(words.Printable(err.Error()))
	}
	return err
}

func (o InspectOptions) newInspector(ctx context.Context) (*inspect.Inspector, error) {
	scope, err := o.scope()
	if err != nil {
		return nil, err
	}
	tenantCtx, cancel := o.connecting(ctx)
	defer cancel()
	tenant, minor, err := dial(tenantCtx, view.Tenant, o.Tenant)
	if err != nil {
		if err = o.whyUnreachable(ctx, err); !errors.Is(err, errPaused) || !o.showsPaused {
			return nil, err
		}
	}
	if o.Host == nil {
		if err := refuseHost(tenantCtx, tenant); err != nil {
			return nil, err
		}
		return inspect.NewTenantOnly(tenant, scope)
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	hostCtx, cancel := o.connecting(ctx)
	defer cancel()
	clusters, err := o.connectHost(hostCtx, tenant, minor)
	if err != nil {
		return nil, err
	}
	if tenant == nil {
		return inspect.NewPaused(clusters, scope), nil
	}
	return inspect.New(ctx, clusters, scope, o.syncer(), o.logger())
}

func (o InspectOptions) syncer() inspect.Syncer {
	return inspect.Syncer{HasSameSettings: o.hasSyncersSettings, Rights: o.syncersRights}
}
