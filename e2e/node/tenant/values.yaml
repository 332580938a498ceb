# The node's folder with the Kubernetes binaries, and one for the datastore.
binaries: ""
datastore: ""
clusterIP: ""

controlPlane:
  statefulSet:
    sidecarContainers: []
    persistence:
      addVolumes: []
rbac:
  role:
    extraRules: []
  clusterRole:
    extraRules: []
