package translate

// The labels that admission in the tenant acts on.
const (
	// ShieldLabel and ShieldValue are what Shield puts on.
	ShieldLabel, ShieldValue = vclusterControlledBy, controllerName
	// VClusterStandInLabel marks a volume that vCluster made up.
	VClusterStandInLabel = vclusterStandIn
)
