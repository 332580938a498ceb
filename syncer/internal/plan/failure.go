package plan

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Failure is the verdict on a request that failed. what completes "The host refused to".
func Failure(side view.Side, what string, err error) Verdict {
	refused := apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsNotFound(err) || apierrors.IsRequestEntityTooLargeError(err)
	switch {
	case !refused:
		return Working.Because(Unreachable, "The %s failed to %s: %v.", side, what, err).Mend("It is tried again until it works.")
	case apierrors.IsNotFound(err):
		return Stuck.Because(refusedBy(side), "The %s refused to %s: %v.", side, what, err).
			Mend("Make that namespace in the %s: volbridge does not. It is tried again until the cause is gone.", side)
	case side == view.Tenant:
		return Stuck.Because(TenantRefused, "The tenant's API refused to %s: %v.", what, err).Mend("It is tried again until the cause is gone.")
	}
	return Stuck.Because(HostRefused, "The host refused to %s: %v.", what, err).
		Mend("Ask the host's administrator. It is tried again until the cause is gone.")
}

func refusedBy(side view.Side) Reason {
	if side == view.Tenant {
		return TenantRefused
	}
	return HostRefused
}
