# What the suite may ask of the driver in e2e/csi. For another driver, give a file of your own.
StorageClass:
  FromExistingClassName: disks
SnapshotClass:
  FromExistingClassName: snapshots
DriverInfo:
  Name: directories.lab.volbridge.io
  SupportedSizeRange: {Min: 1Mi}
  Capabilities:
    persistence: true
    exec: true
    multipods: true
    singleNodeVolume: true
    readWriteOncePod: true
    capReadOnlyMany: true
    multiplePVsSameID: true
    FSResizeFromSourceNotSupported: true
    pvcDataSource: true
    snapshotDataSource: true
    controllerExpansion: true
    nodeExpansion: true
    offlineExpansion: true
    onlineExpansion: true
Timeouts:
  PodStart: 2m
  PodStartSlow: 2m
  ClaimProvision: 2m
  ClaimProvisionShort: 10s
  DataSourceProvision: 2m
  SnapshotCreate: 2m
  SnapshotDelete: 2m
  PVDelete: 2m
  PVDeleteSlow: 2m
