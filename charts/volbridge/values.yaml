# Run the host controller, once for the whole host, in place of a syncer. docs/host-controller.md describes it.
host:
  enabled: false
  # How long data is kept that was deleted on the host, and the most that a tenant's policy.keepDeleted.for gets.
  keepFor: 168h
  # ValidatingAdmissionPolicies that keep each syncer to its own objects. auto: where the host has that API.
  fence:
    enabled: auto
    # A regular expression for the names of the syncers' service accounts.
    accounts: ^vc-|volbridge
  # A ConfigMap with a Grafana dashboard, and the labels by which Grafana finds it.
  dashboard:
    enabled: true
    labels:
      grafana_dashboard: "1"

# The way into the tenant: a Secret in the release's namespace, with an administrator's kubeconfig.
virtualKubeconfig:
  # Required for a syncer. A vCluster's is vc-NAME.
  secretName: ""
  key: config
  # Replaces the address in the kubeconfig. For a vCluster, the default is its Service.
  server: ""

# The virtual cluster's name, which is part of every host name: changing it orphans the tenant's data.
# The default is NAME for a vCluster, and otherwise the release's name.
name: ""

# Whether the tenant is a vCluster, whose stand-in controller has to be kept off its volumes.
# auto: yes if the Secret's name starts with vc-.
vcluster:
  enabled: auto
  # Where the tenant's API server reaches our webhook. vCluster's network policy allows 8443.
  webhookPort: 9443

# The settings, as in a volbridge/v1 file. docs/settings.md describes them.
apiVersion: volbridge/v1
naming: vcluster
sync:
  toHost:
    persistentVolumeClaims:
      enabled: true
    persistentVolumes:
      enabled: false
    storageClasses:
      enabled: false
    volumeSnapshots:
      enabled: false
  fromHost:
    events:
      enabled: true
    storageClasses:
      enabled: auto
    persistentVolumeClaims:
      enabled: false
    volumeAttributesClasses:
      enabled: auto
    volumeSnapshotClasses:
      enabled: auto
    csiDrivers:
      enabled: false
    csiNodes:
      enabled: false
    csiStorageCapacities:
      enabled: false
policy:
  keepDeleted:
    for: 0s
    upTo: ""
    byHost: false

rbac:
  # false leaves the Role and the ClusterRole to you. rights.yaml lists what they need.
  create: true
  clusterRole:
    # auto: only if a setting calls for one. false: a Role alone. true: always.
    enabled: auto

serviceAccount:
  create: true
  # The default is the Deployment's name.
  name: ""
  annotations: {}

image:
  repository: localhost/volbridge
  # The default is the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One syncs; the others stand by.
replicas: 1
# text or json.
logFormat: text
extraEnv: []

resources:
  requests:
    cpu: 10m
    memory: 64Mi
  limits:
    memory: 512Mi

podLabels: {}
podAnnotations: {}
# The image's user is 65532. None is named here, so that OpenShift can pick its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# These need the Prometheus Operator, and the rules need one of the monitors.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
# Run no syncer, and instead scrape every sidecar on the host that `volbridge inject --metrics` wrote.
sidecarMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
