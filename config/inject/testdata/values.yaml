# The team's vCluster.
sync:
  toHost:
    persistentVolumes:
      enabled: true # for the databases
  fromHost:
    storageClasses:
      enabled: true
      selector:
        matchLabels: {tier: gold}

controlPlane:
  statefulSet:
    sidecarContainers:
      # Ships the logs.
      - name: logs
        image: logs:1
