// Package volume is the controller of claims and volumes. Like Kubernetes' own, it decides on a claim and on a volume
// from the same objects, by the state that package disk gives the host's volume.
//
// A tenant's claim gets a claim on the host. A tenant's volume is either made by the tenant, and has a private name on
// the host, or is a copy of a host volume of the same name. Either way the host is the truth, and the tenant can ask for
// two things: a reclaim policy, and a new claimRef. A host volume's claimRef never changes while the host claim that it
// names exists.
//
// Nothing here decides whether data may go. It gathers the facts for package disk, and has package keeper make the writes.
package volume
