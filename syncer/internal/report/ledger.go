package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/translate"
)

// The ledger is a ConfigMap for each leftover. It is how commands see the host's data without the host: unlike an event
// it lasts, and whoever may view a namespace may read it. It is only a copy, and the syncer never goes by it.

const (
	// ledgerLabel holds the label of the tenant whose syncer keeps the entry.
	ledgerLabel = "volbridge.io/leftover"
	ledgerKey   = "leftover.json"
	// ledgerRefuge has the entries of namespaces that are gone.
	ledgerRefuge = metav1.NamespaceSystem
)

type ledger struct {
	tenant client.Client
	names  translate.Tenant
}

// LedgerOf selects the entries that a syncer answers for. A tenant's only syncer answers for all, so that none is left
// that came with another virtual cluster's snapshot.
func LedgerOf(names translate.Tenant) client.ListOption {
	if names.Signs() {
		return client.MatchingLabels{ledgerLabel: names.Label()}
	}
	return client.HasLabels{ledgerLabel}
}

// entryFor returns nil for a leftover that has no place: an orphan is of use only to a namespace that exists.
func (l ledger) entryFor(n notice, hasNamespace bool) *corev1.ConfigMap {
	sum := sha256.Sum256([]byte(l.names.Label() + "\n" + string(n.Claim.UID) + "\n" + n.Claim.Spec.VolumeName))
	entry := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: n.Claim.Namespace, Name: "volbridge-" + hex.EncodeToString(sum[:8]), Labels: map[string]string{ledgerLabel: l.names.Label()}},
		Data:       map[string]string{ledgerKey: n.encoded},
	}
	switch {
	case hasNamespace:
	case n.IsKept():
		entry.Namespace = ledgerRefuge
	default:
		return nil
	}
	return entry
}

// write makes the entries that are present those that are wanted. It deletes none unless isComplete.
func (l ledger) write(ctx context.Context, present []corev1.ConfigMap, wanted map[types.NamespacedName]*corev1.ConfigMap, isComplete bool) (firstErr error) {
	try := func(write func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, eventTimeout)
		defer cancel()
		firstErr = cmp.Or(firstErr, client.IgnoreAlreadyExists(client.IgnoreNotFound(write(ctx))))
	}
	missing := maps.Clone(wanted)
	var strays []*corev1.ConfigMap
	for _, entry := range present {
		key := client.ObjectKeyFromObject(&entry)
		switch delete(missing, key); {
		case wanted[key] == nil && isComplete:
			strays = append(strays, &entry)
		case wanted[key] != nil && !maps.Equal(entry.Data, wanted[key].Data):
			entry.Data = wanted[key].Data
			try(func(ctx context.Context) error { return l.tenant.Update(ctx, &entry) })
		}
	}
	for _, entry := range missing {
		try(func(ctx context.Context) error { return l.tenant.Create(ctx, entry) })
	}
	for _, entry := range strays {
		try(func(ctx context.Context) error { return l.tenant.Delete(ctx, entry) })
	}
	return firstErr
}

// LedgerEntries returns the entries in a namespace, or with "" in all.
func LedgerEntries(ctx context.Context, tenant client.Reader, namespace string, whose client.ListOption) ([]corev1.ConfigMap, error) {
	var entries corev1.ConfigMapList
	if err := tenant.List(ctx, &entries, client.InNamespace(namespace), whose); err != nil {
		return nil, fmt.Errorf("listing the ConfigMaps that tell of kept disks: %w", err)
	}
	return entries.Items, nil
}

// ReadLedger returns what the syncer has told of a namespace's missing claims, or with "" of all.
func ReadLedger(ctx context.Context, tenant client.Reader, namespace string) (found []kind.Leftover, err error) {
	anyones := client.HasLabels{ledgerLabel}
	entries, err := LedgerEntries(ctx, tenant, namespace, anyones)
	if err == nil && namespace != metav1.NamespaceAll && namespace != ledgerRefuge {
		refugees, _ := LedgerEntries(ctx, tenant, ledgerRefuge, anyones) // A namespace's user may not read there, and has a namespace.
		entries = append(entries, refugees...)
	}
	seen := map[string]bool{} // An entry that moves is in two places for a moment.
	for _, entry := range entries {
		var leftover kind.Leftover
		if json.Unmarshal([]byte(entry.Data[ledgerKey]), &leftover) != nil || leftover.Claim == nil || seen[entry.Name] {
			continue
		}
		// Anyone who may write in a namespace can forge an entry, so that speaks for no other.
		if of := leftover.Claim.Namespace; (entry.Namespace == of || entry.Namespace == ledgerRefuge) && cmp.Or(namespace, of) == of {
			found, seen[entry.Name] = append(found, leftover), true
		}
	}
	return found, err
}
