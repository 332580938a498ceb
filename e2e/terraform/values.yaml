# The settings for main.tf. docs/differences.md gives them as an example.
sync:
  toHost:
    persistentVolumes: {enabled: true}
    storageClasses: {enabled: true}
  fromHost:
    storageClasses: {enabled: true}
policy:
  allowedDrivers: [nfs]
  allowedProvisioners: [kubernetes.io/fake-nfs]
