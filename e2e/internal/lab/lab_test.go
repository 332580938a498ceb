package lab_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const ownerVariable = "LAB_TEST_OWNER"

func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) != "" {
		ownLabUntilInputEnds()
	}
	m.Run()
}

// ownLabUntilInputEnds plays a program that starts a plane and never closes its lab.
func ownLabUntilInputEnds() {
	l, err := lab.New()
	if err != nil {
		panic(err)
	}
	tenant, err := l.StartTenant(context.Background(), lab.TenantOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(filepath.Base(l.Dir()), strings.TrimPrefix(tenant.URL(), "https://"))
	_, _ = io.Copy(io.Discard, os.Stdin)
	panic("as a test does when it times out")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingOutlivesItsOwner(t *testing.T) {
	endings := map[string]func(owner *os.Process, input io.Closer) error{
		"panic":  func(_ *os.Process, input io.Closer) error { return input.Close() },
		"Ctrl-C": func(owner *os.Process, _ io.Closer) error { return syscall.Kill(-owner.Pid, syscall.SIGINT) },
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			owner := exec.CommandContext(t.Context(), os.Args[0])
			owner.Env = append(os.Environ(), ownerVariable+"=1")
			owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // As a shell starts a job.
			var complaints strings.Builder
			owner.Stderr = &complaints
			input, err := owner.StdinPipe()
			must(t, err)
			output, err := owner.StdoutPipe()
			must(t, err)
			must(t, owner.Start())
			var folder, address string
			if _, err := fmt.Fscanln(bufio.NewReader(output), &folder, &address); err != nil {
				t.Fatalf("the owner started no plane (%v):\n%s", owner.Wait(), &complaints)
			}

			must(t, end(owner.Process, input))

			must(t, lab.Eventually(t.Context(), time.Minute, func(context.Context) error {
				return errors.Join(checkRemoved(os.TempDir(), folder), checkRemoved("/dev/shm", folder), checkClosed(address))
			}))
			if owner.Wait() == nil {
				t.Error("the owner ended normally")
			}
		})
	}
}

func checkClosed(address string) error {
	if connection, err := net.Dial("tcp", address); err == nil {
		return errors.Join(errors.New("the API server still listens"), connection.Close())
	}
	return nil
}

func checkRemoved(parent, folder string) error {
	if _, err := os.Stat(filepath.Join(parent, folder)); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is still in %s", folder, parent)
	}
	return nil
}

func TestLong_Host(t *testing.T) {
	l, err := lab.New()
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(l.Close(), checkRemoved(l.Dir(), ""))) })
	host, err := l.StartHost(t.Context(), lab.HostOptions{})
	must(t, err)

	t.Run("holds a service account to its Role, and records its writes", func(t *testing.T) {
		account, err := host.AddServiceAccount(t.Context(), client.ObjectKey{Namespace: "default", Name: "limited"}, lab.ClaimsRole())
		must(t, err)
		config, err := account.RESTConfig()
		must(t, err)
		limited, err := client.New(config, client.Options{})
		must(t, err)

		must(t, limited.Create(t.Context(), manifest.Claim("default", "inside")))
		must(t, limited.List(t.Context(), &corev1.PersistentVolumeClaimList{}, client.InNamespace("default")))
		if err := limited.Create(t.Context(), manifest.Claim("kube-system", "outside")); !apierrors.IsForbidden(err) {
			t.Errorf("a write outside the Role gave %v", err)
		}

		want := []lab.Request{
			{Verb: "create", Resource: "persistentvolumeclaims", Namespace: "default", Name: "inside", Code: 201},
			{Verb: "create", Resource: "persistentvolumeclaims", Namespace: "kube-system", Code: 403},
		}
		must(t, lab.Eventually(t.Context(), time.Minute, func(context.Context) error {
			got, err := host.Writes(account.User)
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(lab.Request{}, "Took")); err == nil && diff != "" {
				return fmt.Errorf("writes (-want +got):\n%s", diff)
			}
			if err == nil && got[0].Took <= 0 {
				return fmt.Errorf("the first write took %s", got[0].Took)
			}
			return err
		}))
	})

	t.Run("keeps its data over a restart, goes back to a backup, and is wiped", func(t *testing.T) {
		older, newer := manifest.Namespace("older"), manifest.Namespace("newer")
		must(t, host.Create(t.Context(), older))
		backup, err := host.BackUp(t.Context())
		must(t, err)
		must(t, host.Create(t.Context(), newer))

		host.StopAPIServer()
		if host.Refresh(t.Context(), newer) == nil {
			t.Error("the stopped API server answers")
		}
		must(t, host.StartAPIServer(t.Context()))
		must(t, host.Refresh(t.Context(), newer))

		must(t, host.Restore(t.Context(), backup))
		must(t, host.Refresh(t.Context(), older))
		must(t, host.CheckGone(t.Context(), newer))

		must(t, host.Wipe(t.Context()))
		must(t, host.CheckGone(t.Context(), older))
	})
}
