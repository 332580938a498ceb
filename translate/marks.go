package translate

// Marks that users can see and select by.
const (
	// Finalizer stays on a tenant's object until its deletion has reached the host, and on a host claim until the tenant's has gone.
	Finalizer = "volbridge.io/sync"
	// RetainFinalizer stays on a host claim whose volume should say Retain, and cannot be made to.
	RetainFinalizer = "volbridge.io/retain"
	// ClaimProtection is Kubernetes' own finalizer, which stays on a claim while a pod uses it.
	ClaimProtection = "kubernetes.io/pvc-protection"
	// KeepAnnotation, set to "false" on a tenant's claim, leaves it out of policy.keepDeleted.
	KeepAnnotation = "volbridge.io/keep-deleted"
	// SyncedCondition is False on a claim that waits, and absent otherwise.
	SyncedCondition = "volbridge.io/Synced"
	// TenantLabel selects one tenant's objects on the host, by Tenant.Label. It does not prove whose they are.
	TenantLabel = "volbridge.io/tenant"
	// NamespaceLabel holds, on a host claim, the namespace that its claim has in the tenant. It is for cost tools.
	NamespaceLabel = "volbridge.io/namespace"
	// PinAnnotation, set to "true" on a host volume or content that we hold, makes Retain its own policy.
	PinAnnotation = "volbridge.io/retain"
	// StandInLabel marks a volume or class whose real one the syncer may not read.
	StandInLabel = "volbridge.io/stand-in"
	// LentAnnotation is on the claim that shows a lent host claim.
	LentAnnotation = "volbridge.io/lent"
	// HostProvisioner is a provisioner that no cluster runs. It keeps a CSI driver in the tenant from deleting a Released copy as its own.
	HostProvisioner = "volbridge.io/host"
)

const (
	markPrefix          = "volbridge.io/"
	recordAnnotation    = "volbridge.io/record"
	deletedAtAnnotation = "volbridge.io/deleted-at"
	offerAnnotation     = "volbridge.io/offer"
	uncheckedAnnotation = "volbridge.io/unchecked"
	secretAnnotation    = "volbridge.io/secret-"

	// populatedGroup is the API group of a data source that nothing on the host serves.
	populatedGroup = "volbridge.io"

	// unclaimable is no valid object name, so no claim can ever have it.
	unclaimable = "volbridge:reserved"
)
