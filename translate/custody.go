package translate

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A syncer and the host controller never talk. Each leaves an annotation on the host claim or snapshot.

const (
	custodyAnnotation = markPrefix + "custody"
	orderAnnotation   = markPrefix + "order"
	custodyVersion    = 1
)

// Custody is the host controller's word that it looks after the data. It is for syncers, which can also write it,
// so the controller never reads it.
type Custody struct {
	// Policy is the data's own. Revocable says that its Retain is the tenant's choice, and not the host's.
	Policy    corev1.PersistentVolumeReclaimPolicy `json:"policy"`
	Revocable bool                                 `json:"revocable,omitempty"`
	// KeepFor is the longest that the host keeps deleted data.
	KeepFor metav1.Duration `json:"keepFor"`
}

// Order asks the host controller to delete the object. It bears on that object's data alone.
type Order struct {
	Data Disposal `json:"data"`
	// KeepFor is the time for an undelete.
	KeepFor metav1.Duration `json:"keepFor,omitzero"`
	// ReplacedBy is for the note of the deletion.
	ReplacedBy types.UID `json:"replacedBy,omitempty"`
}

// Disposal is what an Order asks for the data.
type Disposal string

// The disposals. One that is not known counts as KeepData.
const (
	// DeleteData leaves the data to its own policy.
	DeleteData Disposal = "delete"
	RetainData Disposal = "retain"
	// PassData leaves a disk to the syncer, which gives it to another claim.
	PassData Disposal = "pass"
	// KeepData treats the deletion as one that the data's owner did not ask for.
	KeepData Disposal = "keep"
)

// NewOrder returns an Order.
func NewOrder(data Disposal, keepFor time.Duration) *Order {
	return &Order{Data: data, KeepFor: metav1.Duration{Duration: keepFor}}
}

// sealed ties a value to one object, since a backup tool copies annotations to a new one.
type sealed[T Custody | Order] struct {
	Version int       `json:"v"`
	UID     types.UID `json:"uid"`
	Value   T         `json:"is"`
}

// CustodyOf returns nil for an object that the host controller has not taken up.
func CustodyOf(host metav1.Object) *Custody { return unseal[Custody](host, custodyAnnotation) }

// OrderOn returns nil for an object that has no order.
func OrderOn(host metav1.Object) *Order { return unseal[Order](host, orderAnnotation) }

// SetCustody writes the annotation or, given nil, removes it.
func SetCustody(host metav1.Object, custody *Custody) { seal(host, custodyAnnotation, custody) }

// SetOrder writes the annotation or, given nil, removes it.
func SetOrder(host metav1.Object, order *Order) { seal(host, orderAnnotation, order) }

func unseal[T Custody | Order](host metav1.Object, key string) *T {
	text, found := host.GetAnnotations()[key]
	if !found {
		return nil
	}
	var s sealed[T]
	if json.Unmarshal([]byte(text), &s) != nil || s.Version != custodyVersion || s.UID != host.GetUID() {
		return nil
	}
	return &s.Value
}

func seal[T Custody | Order](host metav1.Object, key string, value *T) {
	if value == nil {
		delete(host.GetAnnotations(), key)
		return
	}
	host.SetAnnotations(with(host.GetAnnotations(), key, encode(sealed[T]{custodyVersion, host.GetUID(), *value})))
}

// IsPinned reports whether the host's administrator has made Retain the own policy of a volume or content that we hold.
// Its spec says Retain already, so an edit of that would not show.
func IsPinned(host metav1.Object) bool { return host.GetAnnotations()[PinAnnotation] == "true" }
