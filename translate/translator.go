package translate

import (
	"crypto/sha256"
	"encoding/hex"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
)

// Translator converts the objects of one virtual cluster.
type Translator struct {
	Tenant
	// ControlPlane is the UID of the tenant's kube-system namespace, or "" if that cannot be read.
	// A new datastore has a new one, and a restored backup the same.
	ControlPlane types.UID
	// parsed holds the records last read, by their text. One change has the same record read many times.
	parsed *lru.Cache
}

// NewTranslator returns the Translator for a tenant.
func NewTranslator(names Tenant) Translator {
	const recentRecords = 64
	return Translator{Tenant: names, parsed: lru.New(recentRecords)}
}

func (t Translator) id() string {
	return t.HostNamespace + "/" + t.Name
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
