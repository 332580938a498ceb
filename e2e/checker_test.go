package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

const (
	// patience is spent only by a failing test, so it allows for a crowded machine, on top of waits
	// that take half a minute on an idle one.
	patience = 2 * time.Minute
	// vigil is how long we watch for what must not happen: two rounds of the volume binders.
	vigil = 2 * time.Second
)

// checker turns errors into test failures.
type checker struct{ t *testing.T }

func (c checker) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// await waits until check passes.
func (c checker) await(check func(context.Context) error) {
	c.t.Helper()
	c.within(patience, check)
}

// within is await for a time that the syncer promises.
func (c checker) within(limit time.Duration, check func(context.Context) error) {
	c.t.Helper()
	c.must(lab.Eventually(c.t.Context(), limit, check))
}

// holds fails as soon as check does, during one vigil.
func (c checker) holds(check func(context.Context) error) {
	c.t.Helper()
	for end := time.Now().Add(vigil); time.Now().Before(end); time.Sleep(vigil / 10) {
		c.must(check(c.t.Context()))
	}
	c.must(check(c.t.Context()))
}

// same returns an error that shows the difference, if there is one.
func same[T any](what string, got, want T) error {
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		return fmt.Errorf("%s (-want +got):\n%s", what, diff)
	}
	return nil
}

// failsSaying returns an error unless err is one that says each phrase.
func failsSaying(err error, phrases ...string) error {
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			return errors.Join(fmt.Errorf("want a failure that says %q", phrase), err)
		}
	}
	return nil
}

// hides fails if any of the secrets is anywhere in the object.
func hides(object client.Object, secrets ...string) error {
	text, err := json.Marshal(object)
	for _, secret := range secrets {
		if strings.Contains(string(text), secret) {
			return fmt.Errorf("%s shows %q: %s", object.GetName(), secret, text)
		}
	}
	return err
}
