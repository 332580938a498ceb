package cluster

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Every function of the product that asks a server to change or delete an object must be listed here, with why that is safe.
func TestNoDestroyingWriteIsMadeOutsideTheGate(t *testing.T) {
	allowed := map[string]string{
		"cluster.gate calls send":     "it is the gate",
		"cluster.rehearse calls send": "it is a dry run",
		"cluster.send calls Delete":   "behind the gate",
		"cluster.send calls patch":    "behind the gate",
		"cluster.send calls update":   "behind the gate",
		"cluster.patch calls Patch":   "behind the gate",
		"cluster.update calls Update": "behind the gate",

		"election.writeHost calls Update":     "a Lease",
		"election.annotateTenant calls Patch": "a Lease",
		"report.takeDown calls Delete":        "an event in the tenant",
		"report.emit calls Patch":             "an event in the tenant",
		"report.end calls Patch":              "an event in the tenant",
		"report.write calls Update":           "a ConfigMap of the overrideLog",
		"report.write calls Delete":           "a ConfigMap of the overrideLog",
		"syncer.ledgerRemovals calls Delete":  "a ConfigMap of the overrideLog",
		"undelete.edit calls Patch":           "a user's own write to a claim in the tenant, which the syncer then decides on",
		"undelete.Begin calls Delete":         "likewise",
		"undelete.Prune calls Delete":         "likewise",
		"undelete.restartPods calls Delete":   "a pod in the tenant",
		"admission.remove calls Delete":       "an admission policy in the tenant",
		"admission.lowerGuard calls Delete":   "an admission policy in the tenant",
		"admission.apply calls Apply":         "an admission policy in the tenant",
	}
	found := sets.New[string]()
	for _, root := range []string{"../..", "../../../cmd", "../../../translate", "../../../config"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err == nil {
				found.Insert(writesIn(file)...)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(allowed)), sets.List(found)); diff != "" {
		t.Errorf("make the write part of a plan, so that it passes the gate (-allowed +found):\n%s", diff)
	}
}

// writesIn goes by the names that clients give their writes. Ours of those names take no context, or go through the gate.
func writesIn(file *ast.File) (writes []string) {
	for _, declaration := range file.Decls {
		function, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction {
			continue
		}
		for node := range ast.Preorder(function) {
			if call, isCall := node.(*ast.CallExpr); isCall && len(call.Args) > 0 && isWrite(call, file.Name.Name) {
				writes = append(writes, fmt.Sprintf("%s.%s calls %s", file.Name, function.Name, nameOf(call.Fun)))
			}
		}
	}
	return writes
}

func isWrite(call *ast.CallExpr, inPackage string) bool {
	first := strings.ToLower(nameOf(call.Args[0]))
	if !strings.Contains(first, "ctx") && !slices.Contains([]string{"context", "background", "todo", "withoutcancel"}, first) {
		return false
	}
	switch nameOf(call.Fun) {
	case "Delete", "DeleteAllOf", "DeleteCollection", "Patch", "Update":
		return true
	case "Apply":
		selector, isMethod := call.Fun.(*ast.SelectorExpr)
		return isMethod && !slices.Contains([]string{"clusters", "repair", "item"}, nameOf(selector.X))
	case "send", "patch", "update":
		return inPackage == "cluster"
	}
	return false
}

func nameOf(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.SelectorExpr:
		return expression.Sel.Name
	case *ast.CallExpr:
		return nameOf(expression.Fun)
	}
	return ""
}

// The gate has no server here, so a write that it let through would panic.
func TestGateRefusesWhatNoDecisionAllows(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{UID: "claim"}}
	permit := func(uid types.UID, fresh bool) disk.Permit {
		return disk.Decide(disk.Facts{Objects: []types.UID{uid}, HasData: true, Asked: true, Policy: disk.Delete, Searched: true, Fresh: fresh}).Permit
	}
	for name, test := range map[string]struct {
		permit disk.Permit
		undone bool
		want   error
	}{
		"no permit":                     {want: ErrNoPermit},
		"one from a cache":              {permit: permit("claim", false), want: ErrNoPermit},
		"another object's":              {permit: permit("other", true), want: ErrNoPermit},
		"after a write that was undone": {permit: permit("claim", true), undone: true, want: ErrStale},
	} {
		write := plan.Plan{}.Delete(view.Host, claim, "").Permitted(test.permit).Writes[0]
		c := &Clusters{mirrors: map[view.Collection]*mirror{write.Ref().Collection: {}}}
		if _, err := c.gate(context.Background(), write, claim, test.undone); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}
