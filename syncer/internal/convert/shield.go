package convert

// The labels that admission in the tenant acts on.
const (
	// ShieldLabel is the label that Shield puts on.
	ShieldLabel = vclusterControlledBy
	// ShieldValue is its value.
	ShieldValue = controllerName
	// VClusterStandInLabel marks a volume that vCluster made up.
	VClusterStandInLabel = vclusterStandIn
)
