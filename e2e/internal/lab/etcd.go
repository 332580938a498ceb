package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// etcdFields is a message for etcd's JSON gateway, which takes keys as bytes.
type etcdFields map[string]any

// storedKeys returns the key of each object in the datastore.
func (p *Plane) storedKeys(ctx context.Context) (sets.Set[string], error) {
	var answer struct{ KVs []struct{ Key []byte } }
	// "0" follows "/", so the range is the whole prefix.
	request := etcdFields{"key": []byte("/registry/"), "range_end": []byte("/registry0"), "keys_only": true}
	if err := p.callEtcd(ctx, "kv/range", request, &answer); err != nil {
		return nil, err
	}
	keys := sets.New[string]()
	for _, stored := range answer.KVs {
		keys.Insert(string(stored.Key))
	}
	return keys, nil
}

func (p *Plane) deleteKeys(ctx context.Context, keys []string) error {
	const largestTransaction = 128
	for batch := range slices.Chunk(keys, largestTransaction) {
		var deletions []etcdFields
		for _, key := range batch {
			deletions = append(deletions, etcdFields{"request_delete_range": etcdFields{"key": []byte(key)}})
		}
		if err := p.callEtcd(ctx, "kv/txn", etcdFields{"success": deletions}, &struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

// Compact drops the datastore's history, as an API server does every five minutes. No watch of events can resume from before.
func (p *Plane) Compact(ctx context.Context) error {
	var now struct{ Header struct{ Revision string } }
	if err := p.callEtcd(ctx, "maintenance/status", etcdFields{}, &now); err != nil {
		return err
	}
	return p.callEtcd(ctx, "kv/compaction", etcdFields{"revision": now.Header.Revision}, &struct{}{})
}

func (p *Plane) callEtcd(ctx context.Context, method string, fields etcdFields, answer any) error {
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.etcdURL()+"/v3/"+method, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		complaint, _ := io.ReadAll(response.Body) // The status says enough without it.
		return fmt.Errorf("the %s's etcd answers %s with %s: %s", p, method, response.Status, complaint)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
