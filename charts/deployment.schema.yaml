# The chart's values other than the settings. With those, they make volbridge/values.schema.json:
#   go test ./charts -run SchemaIsCurrent -update

# Helm gives this to every subchart, and a parent chart's condition usually names `enabled`.
global: {type: object}
enabled: {type: boolean}

virtualKubeconfig:
  type: object
  additionalProperties: false
  required: [key]
  properties:
    secretName: {type: string}
    key: {type: string, pattern: "^[-._a-zA-Z0-9]+$"}
    server: {type: string, pattern: "^(https://.+)?$"}
name: {type: string, maxLength: 63, pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$"}
vcluster:
  type: object
  additionalProperties: false
  properties:
    enabled: &mode {enum: [auto, true, false, "true", "false"]}
    webhookPort: {type: integer, minimum: 1024, maximum: 65535, not: {enum: [8080, 8081]}}
rbac:
  type: object
  additionalProperties: false
  properties:
    create: {type: boolean}
    clusterRole:
      type: object
      additionalProperties: false
      properties:
        enabled: *mode
serviceAccount:
  type: object
  additionalProperties: false
  properties:
    create: {type: boolean}
    name: {type: string}
    annotations: &strings {type: object, additionalProperties: {type: string}}
image:
  type: object
  additionalProperties: false
  required: [repository]
  properties:
    repository: {type: string, minLength: 1}
    tag: {type: string}
    digest: {type: string, pattern: "^(sha256:[0-9a-f]{64})?$"}
    pullPolicy: {enum: [Always, IfNotPresent, Never]}
imagePullSecrets: &objects {type: array, items: {type: object}}
replicas: {type: integer, minimum: 0}
logFormat: {enum: [text, json]}
extraEnv: *objects
resources: {type: object}
podLabels: *strings
podAnnotations: *strings
podSecurityContext: {type: object}
securityContext: {type: object}
nodeSelector: *strings
tolerations: *objects
affinity: {type: object}
topologySpreadConstraints: *objects
priorityClassName: {type: string}
podDisruptionBudget:
  type: object
  additionalProperties: false
  properties:
    enabled: {type: boolean}
    maxUnavailable: {type: [integer, string]}
host:
  type: object
  additionalProperties: false
  properties:
    enabled: {type: boolean}
    keepFor: {type: string, pattern: '^([0-9]+(\.[0-9]+)?(h|m|s))+$', not: {pattern: "^[^1-9]*$"}}
    fence:
      type: object
      additionalProperties: false
      required: [enabled, accounts]
      properties:
        enabled: *mode
        accounts: {type: string, minLength: 1}
    dashboard:
      type: object
      additionalProperties: false
      properties:
        enabled: {type: boolean}
        labels: *strings
serviceMonitor: &monitor
  type: object
  additionalProperties: false
  properties:
    enabled: {type: boolean}
    labels: *strings
    interval: {type: string}
sidecarMonitor: *monitor
prometheusRule:
  type: object
  additionalProperties: false
  properties:
    enabled: {type: boolean}
    labels: *strings
