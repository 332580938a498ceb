# What the syncer needs on the host. The chart and `volbridge inject` both read this table.
#
# setting  The switch that calls for the row; with none, it is always granted. Where the switch says auto,
#          the row is left out if no ClusterRole is allowed.
# isPeriod The setting is a length of time, and is on unless that is zero or unset.
# autoNeeds  A switch without which auto means off.
# unless   Switches, any of which makes the row needless.
# scope    namespace: the host namespace.
#          cluster:   everywhere.
#          claims:    wherever claims go, which is everywhere under `naming: same`.
# ifCheap  The syncer can do without the row, so it comes only with a ClusterRole that is there anyway.
#          auto: only while its switch says auto.
# rule     A PolicyRule.

- scope: namespace
  rule:
    apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]

- setting: sync.toHost.persistentVolumeClaims.enabled
  scope: claims
  rule:
    apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]

- setting: sync.fromHost.persistentVolumeClaims.enabled
  unless: [sync.toHost.persistentVolumeClaims.enabled]
  scope: claims
  rule:
    apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch]

- setting: sync.fromHost.events.enabled
  scope: claims
  rule:
    apiGroups: [""]
    resources: [events]
    verbs: [list, watch]

# Shows the tenant real volumes in place of stand-ins.
- setting: sync.toHost.persistentVolumeClaims.enabled
  unless: [sync.toHost.persistentVolumes.enabled]
  scope: cluster
  ifCheap: true
  rule:
    apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch]

- setting: sync.toHost.persistentVolumes.enabled
  scope: cluster
  rule:
    apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, create, patch, delete]

# A deleted claim's disk is kept by setting its volume to Retain.
- setting: policy.keepDeleted.for
  isPeriod: true
  unless: [sync.toHost.persistentVolumes.enabled, policy.keepDeleted.byHost]
  scope: cluster
  rule:
    apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, patch]

# The host controller does that instead. The syncer only has to see what is kept.
- setting: policy.keepDeleted.byHost
  unless: [sync.toHost.persistentVolumes.enabled]
  scope: cluster
  rule:
    apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch]

# A volume is changed only after a look at the claim that holds it.
- setting: sync.toHost.persistentVolumes.enabled
  unless: [sync.toHost.persistentVolumeClaims.enabled]
  scope: claims
  rule:
    apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch]

- setting: sync.fromHost.storageClasses.enabled
  unless: [sync.toHost.storageClasses.enabled]
  scope: cluster
  rule:
    apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list, watch]

- setting: sync.toHost.storageClasses.enabled
  scope: cluster
  rule:
    apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list, watch, create, patch, delete]

- setting: sync.toHost.volumeSnapshots.enabled
  scope: claims
  rule:
    apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get, list, watch, create, patch, delete]

# Shows the tenant a snapshot's real deletion policy, and lets it change that.
- setting: sync.toHost.volumeSnapshots.enabled
  ifCheap: true
  scope: cluster
  rule:
    apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [get, list, watch, patch]

- setting: sync.fromHost.volumeSnapshotClasses.enabled
  ifCheap: auto
  autoNeeds: sync.toHost.volumeSnapshots.enabled
  scope: cluster
  rule:
    apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [get, list, watch]

- setting: sync.fromHost.volumeAttributesClasses.enabled
  ifCheap: auto
  scope: cluster
  rule:
    apiGroups: [storage.k8s.io]
    resources: [volumeattributesclasses]
    verbs: [get, list, watch]

- setting: sync.fromHost.csiDrivers.enabled
  scope: cluster
  rule:
    apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    verbs: [get, list, watch]

- setting: sync.fromHost.csiNodes.enabled
  scope: cluster
  rule:
    apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [get, list, watch]

- setting: sync.fromHost.csiStorageCapacities.enabled
  scope: cluster
  rule:
    apiGroups: [storage.k8s.io]
    resources: [csistoragecapacities]
    verbs: [get, list, watch]
