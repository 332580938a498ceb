package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// ErrForcesDelete is the answer to a write that is not made, because a dry run has shown what admission would make of it.
var ErrForcesDelete = errors.New("the host's admission would change the policy from Retain to Delete, which could erase the data")

// Failure is the verdict on a request that failed. what completes "The host refused to".
func Failure(side view.Side, what string, err error) Verdict {
	refused := apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsNotFound(err) || apierrors.IsRequestEntityTooLargeError(err)
	switch {
	case errors.Is(err, ErrForcesDelete):
		return Stuck.Because(WriteUndone, "The syncer does not %s on the host: %v.", what, err).
			Mend("Have the host's administrator exempt the syncer from that webhook or policy. It is tried again until the cause is gone.")
	case apierrors.IsUnauthorized(err):
		return Working.Because(Unreachable, "The %s does not accept the syncer's credentials, and so failed to %s.", side.Noun(), what).
			Mend("Renew the token in its kubeconfig. It is tried again until it works.")
	case !refused:
		return Working.Because(Unreachable, "The %s failed to %s: %v.", side.Noun(), what, err).Mend("It is tried again until it works.")
	case apierrors.IsNotFound(err):
		return Stuck.Because(refusedBy(side), "The %s refused to %s: %v.", side.Noun(), what, err).
			Mend("Create that namespace in the %s: volbridge does not. It is tried again until the cause is gone.", side.Noun())
	case side == view.Tenant:
		return Stuck.Because(TenantRefused, "The virtual cluster's API refused to %s: %v.", what, err).Mend("It is tried again until the cause is gone.")
	}
	return Stuck.Because(HostRefused, "The host cluster refused to %s: %v.", what, err).
		Mend("Ask the host's administrator. It is tried again until the cause is gone.")
}

func refusedBy(side view.Side) Reason {
	if side == view.Tenant {
		return TenantRefused
	}
	return HostRefused
}

// Undone is the verdict on a write that a cluster takes, and does not keep. word names the object's kind.
func Undone(side view.Side, word string, overrides ...view.Override) Verdict {
	var fields []string
	for _, o := range overrides[:min(len(overrides), 3)] {
		fields = append(fields, fmt.Sprintf("%s was sent as %.200s and came back as %.200s", o.Path, cmp.Or(o.Sent, "absent"), cmp.Or(o.Got, "absent")))
	}
	return Stuck.Because(WriteUndone, "The %s undoes the syncer's writes to the %s: %s.", side.Noun(), view.Noun(word), strings.Join(fields, "; ")).
		Mend("Look for a mutating webhook, a policy or a controller in the %s. It is tried again every few minutes, and when there is more to write.", side.Noun())
}
