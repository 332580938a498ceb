package engine_test

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// restlessClass has another label to write after each write.
type restlessClass struct {
	kind.NoRecord
	class *storagev1.StorageClass
}

func (r restlessClass) Subject() client.Object { return r.class }

func (r restlessClass) Decide() plan.Plan {
	changed := r.class.DeepCopy()
	changed.Labels = map[string]string{"after": r.class.ResourceVersion}
	return plan.Plan{}.Change(view.Tenant, r.class, changed, "label it again")
}

// oneClassServer is a tenant that answers the first patches of its class with errors, and takes the rest. It also keeps the log.
type oneClassServer struct {
	client.WithWatch

	mu      sync.Mutex
	answers []error
	taken   int
	log     strings.Builder
}

func (s *oneClassServer) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *oneClassServer) after(d time.Duration) (taken int, log string) {
	time.Sleep(d)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taken, s.log.String()
}

func (s *oneClassServer) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.SetResourceVersion("1")
	if classes, isOfClasses := list.(*storagev1.StorageClassList); isOfClasses {
		classes.Items = []storagev1.StorageClass{{ObjectMeta: metav1.ObjectMeta{Name: "gold", ResourceVersion: "1"}}}
	}
	return nil
}

func (s *oneClassServer) Watch(ctx context.Context, _ client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	quiet := watch.NewFake()
	context.AfterFunc(ctx, quiet.Stop)
	time.AfterFunc(time.Duration(*new(client.ListOptions).ApplyOptions(options).Raw.TimeoutSeconds)*time.Second, quiet.Stop)
	return quiet, nil
}

// Get finds kube-system and each event.
func (s *oneClassServer) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}

func (s *oneClassServer) Patch(_ context.Context, obj client.Object, _ client.Patch, _ ...client.PatchOption) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case view.KindOf(obj) != view.Class:
	case len(s.answers) > 0:
		err, s.answers = s.answers[0], s.answers[1:]
	default:
		s.taken++
		obj.SetResourceVersion(strconv.Itoa(1 + s.taken))
	}
	return err
}

func runRestless(t *testing.T, tenant *oneClassServer) {
	table := kind.Table{{
		Object: &storagev1.StorageClass{}, List: &storagev1.StorageClassList{}, Word: "class",
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered {
			return restlessClass{class: v.Class(view.Tenant, key.Name)}
		},
	}}
	env, err := view.NewEnv("vc", "home", config.Default(), 34)
	counts, metricsErr := metrics.New(nil, table)
	if err := errors.Join(err, metricsErr); err != nil {
		t.Fatal(err)
	}
	table.Want(env)
	clusters := cluster.New(env, &cluster.API{WithWatch: tenant, Kinds: table}, nil)
	counts.Start(clusters)
	running := engine.New(clusters, &kinds.Evaluator{Kinds: table, Env: env}, slog.New(slog.NewTextHandler(tenant, nil)), counts)
	go func() { _ = running.Run(t.Context(), func() {}) }() // It ends only with the test.
}

func TestRestlessPairIsTriedThreeTimesAndThenPaused(t *testing.T) {
	const writesPerTry = 8
	conflict := apierrors.NewConflict(schema.GroupResource{}, "gold", errors.New("it has changed"))
	refusal := apierrors.NewForbidden(schema.GroupResource{}, "gold", errors.New("a policy says no"))
	for name, test := range map[string]struct {
		before   []error
		refusals int
	}{
		"from the start":                 {},
		"after a conflict":               {before: []error{conflict}},
		"after two conflicts":            {before: []error{conflict, conflict}},
		"after two refusals":             {before: []error{refusal, refusal}, refusals: 1},
		"after a conflict and a refusal": {before: []error{conflict, refusal}, refusals: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tenant := &oneClassServer{answers: test.before}
				runRestless(t, tenant)
				expect := func(when string, d time.Duration, tries int) string {
					taken, log := tenant.after(d)
					if taken != tries*writesPerTry {
						t.Errorf("%s: %d writes, want %d", when, taken, tries*writesPerTry)
					}
					return log
				}
				expect("at once", time.Second, 3)
				// The pair is decided once more when the tenant is due to be told.
				expect("in the pause", cluster.OverrideLifetime, 4)
				log := expect("after the pause", time.Minute, 5)
				if got := strings.Count(log, `error="something keeps undoing the syncer's writes"`); got != 1 {
					t.Errorf("the cause is logged %d times, want once and with no stack", got)
				}
				if got := strings.Count(log, `error="change tenant StorageClass gold`); got != test.refusals {
					t.Errorf("a refusal is logged %d times, want %d", got, test.refusals)
				}
			})
		})
	}
}
