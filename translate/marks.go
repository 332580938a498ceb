package translate

// Marks that users can see and select by.
const (
	// Finalizer holds a tenant's object until its deletion has reached the host, and a host claim until the tenant's has gone.
	Finalizer = "volbridge.io/sync"
	// RetainFinalizer holds a host claim whose volume should say Retain, and cannot be made to.
	RetainFinalizer = "volbridge.io/retain"
	// KeepAnnotation, set to "false" on a tenant's claim, leaves it out of policy.keepDeleted.
	KeepAnnotation = "volbridge.io/keep-deleted"
	// SyncedCondition is False on a claim that waits, and absent otherwise.
	SyncedCondition = "volbridge.io/Synced"
	// TenantLabel selects one tenant's objects on the host, by Tenant.Label. It does not prove whose they are.
	TenantLabel = "volbridge.io/tenant"
	// StandInLabel marks a volume or class whose real one the syncer may not read.
	StandInLabel = "volbridge.io/stand-in"
)

const (
	markPrefix          = "volbridge.io/"
	recordAnnotation    = "volbridge.io/record"
	deletedAtAnnotation = "volbridge.io/deleted-at"
	offerAnnotation     = "volbridge.io/offer"
	lentAnnotation      = "volbridge.io/lent"
	secretAnnotation    = "volbridge.io/secret-"

	// hostProvisioner keeps a CSI driver in the tenant from deleting a Released copy as its own.
	hostProvisioner = "volbridge.io/host"

	// populatedGroup is the API group of a data source that nothing on the host serves.
	populatedGroup = "volbridge.io"

	// unclaimable is no valid object name, so no claim can ever have it.
	unclaimable = "volbridge:reserved"
)
